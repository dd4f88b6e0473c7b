"""The built-in model, and scikit-learn estimators that take raw text."""

from typing import TYPE_CHECKING

from plaudit._lazy import exports

if TYPE_CHECKING:
    from plaudit.models.frequency_logistic import FrequencyLogistic as FrequencyLogistic
    from plaudit.models.hidden_crf import DocumentAsSentences as DocumentAsSentences
    from plaudit.models.hidden_crf import HiddenCRF as HiddenCRF
    from plaudit.models.lexicon import Lexicon as Lexicon
    from plaudit.models.logistic import Logistic as Logistic
    from plaudit.models.naive_bayes import NaiveBayes as NaiveBayes
    from plaudit.models.nbsvm import NBSVM as NBSVM
    from plaudit.models.storage import load as load
    from plaudit.models.storage import save as save
    from plaudit.models.topic_model import topic_table as topic_table
    from plaudit.models.topics import Topics as Topics
    from plaudit.models.vote_flip import VoteFlip as VoteFlip

_HOMES = {
    "DocumentAsSentences": "hidden_crf",
    "FrequencyLogistic": "frequency_logistic",
    "HiddenCRF": "hidden_crf",
    "Lexicon": "lexicon",
    "Logistic": "logistic",
    "NBSVM": "nbsvm",
    "NaiveBayes": "naive_bayes",
    "Topics": "topics",
    "VoteFlip": "vote_flip",
    "load": "storage",
    "save": "storage",
    "topic_table": "topic_model",
}
__all__ = sorted(_HOMES)
__getattr__ = exports(__name__, _HOMES)
