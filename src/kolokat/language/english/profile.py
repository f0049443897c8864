from dataclasses import replace
from functools import partial

from kolokat.language.folding import lower
from kolokat.language.general.lexicon import GeneralLexicon
from kolokat.language.general.profiles import NO_LANGUAGE
from kolokat.language.general.tables import closed_class

_closed = closed_class({"prep": "of by in to for on with", "det": "the a an", "conj": "and or"})
PROFILES = {"en": replace(NO_LANGUAGE, code="en", name="English", lexicon=partial(GeneralLexicon, code="en", closed=_closed, fold=lower))}
