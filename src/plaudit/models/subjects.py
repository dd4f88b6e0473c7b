"""The words of a set of reviews that can name a subject."""

from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

from plaudit.text.buffers import Texts
from plaudit.text.ngrams import Ngrams, learn_ngrams
from plaudit.text.preprocessing import Preprocessing
from plaudit.text.vocabulary import Ids
from plaudit.text.wordlists import CONTRASTS, NEGATORS, STOP_WORDS, words

# Words that a review of anything might use: narration, amounts, time and bare verdicts.
FILLER = words(
    "able absolutely across actually ago ahead almost alone along already always among amount "
    "another anymore anyone anything anyway anywhere apparently around ask asked asking away back "
    "basically became become behind believe beyond bit came certainly come comes coming completely "
    "considering couple course day days decided definitely despite done due earlier eight either "
    "else end ended enough entire especially etc even eventually ever every everybody everyone "
    "everything everywhere exactly expect expected experience experiences extremely fact fairly "
    "far feel feeling feels felt finally find first five found four gave get gets getting give "
    "given gives giving go goes going gone got gotten guess half happen happened hes highly "
    "honestly hope id incredibly indeed instead isn ive keep keeps kept kind knew know last later "
    "least left less let like likely little ll lol look looked looking looks lot lots made make "
    "makes making manner many matter may maybe mean mention mentioned might mostly much must need "
    "needed needs next nine often oh ok okay one ones onto others otherwise overall part "
    "particularly people per perhaps place places please plus pretty probably put quite rather re "
    "really reason recently right said saw say saying says second see seem seemed seems seen seven "
    "several shall simply since six somebody somehow someone something sometimes somewhat soon "
    "sort stay stayed staying still stuff super sure take taken takes taking tell telling ten "
    "thats theres theyre thing things think thinking third thought three throughout thus time "
    "times today together told took totally tried tries truly try trying twice two unfortunately "
    "unless upon use used uses using usually ve via want wanted wants way well went whatever "
    "whether whole wish within wow yeah year years yes youll youre "
    "amazing awesome awful bad best better brilliant disappointed disappointing enjoy enjoyed "
    "excellent fabulous fantastic favorite fine glad good great happy horrible liked love loved "
    "lovely loves nice outstanding perfect pleased recommend recommended review reviews star stars "
    "superb terrible thank thanks wonderful worse worst"
)
MOST_WORDS = 3000
_PLAIN = Preprocessing(emoticons=False, stop_words=STOP_WORDS | NEGATORS | CONTRASTS | FILLER)
_PLURALS = (("s", ""), ("ies", "y"), ("es", ""))


class Subjects:
    """A vocabulary in which word i of `ngrams` counts toward ``names[groups[i]]``, unless -1."""

    def __init__(self, ngrams: Ngrams, groups: Ids, names: list[str]) -> None:
        self.ngrams, self.groups, self.names = ngrams, groups, names

    @classmethod
    def learn(cls, texts: Texts) -> tuple[Self, csr_matrix]:
        """Find the subjects and count them. A plural joins its singular, under the commoner."""
        fewest = 2 + texts.size // 1500
        ngrams, counts, holders = learn_ngrams(texts, _PLAIN, min_df=fewest, limit=MOST_WORDS)
        spelt = pl.Series(ngrams.names(), dtype=pl.String)
        wordlike = spelt.str.contains(r"^\p{L}[\p{L}\p{M}\p{N}]+$").to_numpy()
        # A word in most reviews tells none of them apart.
        usable = np.flatnonzero(wordlike & (holders <= max(0.6 * texts.size, 20)))
        usable = usable[np.argsort(-holders[usable], kind="stable")]
        common = spelt.gather(usable).to_list()
        known, named = set(common), dict[str, tuple[int, str]]()
        groups = np.full(len(ngrams), -1, np.int32)
        for column, word in zip(usable, common, strict=True):
            forms = (word[: -len(end)] + new for end, new in _PLURALS if word.endswith(end))
            singular = next((form for form in forms if form in known and len(form) > 2), word)
            groups[column] = named.setdefault(singular, (len(named), word))[0]
        subjects = cls(ngrams, groups, [name for _, name in named.values()])
        return subjects, subjects._grouped(counts)

    def count(self, texts: Texts) -> csr_matrix:
        """Count the subjects in each text."""
        return self._grouped(self.ngrams.count(texts, _PLAIN, binary=False))

    def _grouped(self, counts: csr_matrix) -> csr_matrix:
        used = np.flatnonzero(self.groups >= 0)
        shape = len(self.groups), len(self.names)
        return counts @ csr_matrix((np.ones(len(used)), (used, self.groups[used])), shape=shape)
