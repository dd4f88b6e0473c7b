"""English function words, as the tokeniser spells them."""


def words(listed: str) -> frozenset[str]:
    """The words of a list that is written with spaces."""
    return frozenset(listed.split())


NEGATORS = words(
    "no not never none nor neither nobody nothing nowhere without hardly barely scarcely cannot "
    "cant aint arent couldnt didnt doesnt dont hadnt hasnt havent isnt mustnt neednt shouldnt "
    "wasnt werent wont wouldnt"
)
# Like punctuation, these end what a negator covers.
CONTRASTS = words("but however although though yet except whereas")
# Without the negators, which carry sentiment.
STOP_WORDS = words(
    "'d 'll 'm 're 's 've a about above after again against all also am an and any are as at be "
    "because been before being below between both but by can could did do does doing down during "
    "each few for from further had has have having he her here hers herself him himself his how i "
    "if im in into is it its itself ive just me more most my myself now of off on once only or "
    "other our ours ourselves out over own same she should so some such than that the their "
    "theirs them themselves then there these they this those through to too under until up us "
    "very was we were what when where which while who whom why will with would you your yours "
    "yourself yourselves"
)
