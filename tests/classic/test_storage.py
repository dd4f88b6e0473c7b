import numpy as np
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import MultinomialNB

import plaudit
from plaudit import InputError
from plaudit.models import NBSVM, FrequencyLogistic, Lexicon, Logistic, NaiveBayes, Topics, storage
from plaudit.text import Vectorizer

MODELS = [
    Lexicon({"awful": -1.5}),
    NaiveBayes(0, ngram_range=(1, 2), preprocessing={"stem": True, "stop_words": {"the"}}),
    Logistic(class_weight={0: 2.0, 1: 1.0}),
    NBSVM(),
    FrequencyLogistic(),
    Topics(3),
    Topics(3, method="lda"),
    Vectorizer(negation=True),
]


@pytest.fixture
def model(polar):
    return NaiveBayes().fit(*polar)


@pytest.mark.parametrize("unfitted", MODELS, ids=lambda model: type(model).__name__)
def test_a_loaded_model_is_the_same(unfitted, polar, tmp_path):
    fitted = clone(unfitted).fit(polar[0], (polar[1] == "positive").astype(int))
    loaded = plaudit.load(storage.save(fitted, tmp_path / "new" / "mine.model"))
    answer = "predict_proba" if hasattr(fitted, "predict_proba") else "transform"
    assert loaded.get_params() == fitted.get_params()
    assert abs(getattr(loaded, answer)(polar[0]) - getattr(fitted, answer)(polar[0])).max() == 0
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["mine.model"]


def test_a_folder_holds_model_npz_and_plain_values_survive(tmp_path):
    value = {"array": [np.arange(3), (1, None)], 2: {"object": np.float32(0.5)}}
    assert storage.save(value, tmp_path) == tmp_path / "model.npz"
    assert repr(storage.load(tmp_path)) == repr({**value, 2: {"object": 0.5}})


def test_only_a_model_is_replaced(model, tmp_path):
    storage.save(Lexicon(), tmp_path / "mine")
    assert isinstance(storage.load(storage.save(model, tmp_path / "mine")), NaiveBayes)
    np.savez(tmp_path / "arrays.npz", x=[1])
    (tmp_path / "notes.txt").write_text("notes")
    for path in tmp_path / "arrays.npz", tmp_path / "notes.txt":
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a plaudit model"):
            storage.save(model, path)
        assert path.read_bytes() == before


def test_a_failed_save_leaves_the_old_model(model, tmp_path, monkeypatch):
    def fill_the_disk(file, array, **options):
        file.write(b"NUMPY")
        raise OSError("No space left on device")

    path = storage.save(model, tmp_path)
    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        storage.save(Lexicon(), path)
    assert list(tmp_path.iterdir()) == [path]
    assert isinstance(storage.load(path), NaiveBayes)


def test_damage_is_reported_wherever_it_falls(model, polar, tmp_path):
    path = storage.save(model, tmp_path)
    whole = path.read_bytes()
    for content in b"", b"text", whole[: len(whole) // 2]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            storage.load(path)
    for place in range(0, len(whole), 41):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = storage.load(path)
        except InputError:
            continue
        # The byte was one that the archive does not use, such as a time stamp.
        assert (loaded.predict_proba(polar[0]) == model.predict_proba(polar[0])).all()


def test_missing_newer_and_foreign_models_are_refused(model, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no model at"):
        storage.load(tmp_path)
    with pytest.raises(InputError, match="MultinomialNB cannot be saved"):
        storage.save(MultinomialNB(), tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        storage.save(model, tmp_path)
    with pytest.raises(InputError, match="newer plaudit"):
        storage.load(tmp_path)


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "model.npz", plaudit=np.array([{"format_version": 1}], object))
    with pytest.raises(InputError, match="damaged") as refusal:
        storage.load(tmp_path)
    assert "allow_pickle" in str(refusal.value.__cause__)
