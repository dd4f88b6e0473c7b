// Other places' findings are rendered in advance, and unpacked when first asked for.
const picker = document.getElementById("picker");
if (picker) {
  const stage = document.getElementById("stage");
  const overall = stage.innerHTML;
  let pages;

  const unpack = () => {
    const text = atob(document.getElementById("places").dataset.packed);
    const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  };

  picker.closest("label").hidden = false;
  picker.addEventListener("change", async () => {
    pages ??= unpack();
    const all = await pages;
    stage.innerHTML = picker.value === "" ? overall : all[picker.value];
    document.body.classList.toggle("one-place", picker.value !== "");
  });
}

// Paper cannot be clicked.
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
