"""Which words of a name tell whose it is. The lists are model-written."""

import functools

import regex

from onoma.labels import broader, is_standard, usual_name
from onoma.names.classifier import shipped_classifier
from onoma.tagging.tagger import shipped_gazetteer
from onoma.text.abbreviations import is_abbreviation
from onoma.text.folding import fold
from onoma.text.line_breaks import PARTICLES


def _keys(words: str) -> frozenset[str]:
    return frozenset(fold(words.split()))


GENERATIONS = _keys("jr sr junior senior ii iii iv filho neto")
TITLES = _keys("""
    sheikh highness majesty excellency gen lt col capt sgt admiral doctor minister governor rev hon aunty
    uncle mr mrs ms miss dr prof professor sir dame lord lady president senator judge justice saint herr
    frau mme sra señor señora shri sri smt श्री श्रीमती जी திரு திருமதி গারু గారు শ্রী úr asszony
    """)
LEGAL_FORMS = _keys("""
    ltd limited inc incorporated corp corporation co company llc llp plc pvt pty gmbh ag kg se ev bv nv sa
    sas sarl srl spa sl ab as asa oy oyj kft zrt nyrt bt ltda ооо оао пао लिमिटेड
    """)
# Names and particles that are more often something else, when they have no capital.
ORDINARY = PARTICLES | _keys("""
    will may mark bill rose grace hope page brown white green black gray grey young long king price day
    cook bell wood woods hill best love rich frank art pat sue rob chase case church field ford fox gates
    banks hall house hunt lane law little low march april june august summer winter spring park parks post
    power powers rice west north south east strong stone short small sharp swift wise waters wells walls
    story street bush booth bond board cash early free fine good gold golden joy faith honor major minor
    max miles money moon sun day days dawn down drew earl grant guy jack key light mills noble pay penny
    read reed ring rock rush sky star still storm ward way weeks wolf word more most many much so do he
    she it is in no to on an at be by go me my we us or as if can man men son you her him his not but was
    are all any one new now our out who how has had did get see con sin sol luz paz cruz flor mar rey
    campo blanco bueno nieto mayor real pilar rosa vega santo gracias por que una uno petit grand blanc
    noir bon pierre roi pas sur par est sera bianco rosso nero come per non nel klein groß gross lang kurz
    jung weiß schwarz braun frei ernst neu mai mehr war nach hat mit und ist die das groot jong wit bos
    berg kok dijk dan wil kan maar met wel wie mag nagy kis kiss fehér fekete király vagy hans hen han hun
    min var dag bir sen ama
    """)
_NO_PARTS = TITLES | GENERATIONS | LEGAL_FORMS
_PIECE = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
_SYLLABLES = regex.compile(r"[\p{Han}\p{Hangul}]{3,5}")


def is_person(label: str) -> bool:
    return usual_name(label) == "PER"


@functools.lru_cache(1 << 14)
def names_person(name: str, label: str) -> bool:
    """Under a user's own label, such as SOURCE, it takes the classifier to tell."""
    if is_standard(broader(label)) or " " not in name:
        return is_person(label)
    return shipped_classifier().classify([name])[0].type == "PER"


def parts_of(name: str) -> list[str]:
    """What may stand for the name by itself: its words, less initials and titles."""
    pieces = _PIECE.findall(name)
    if len(pieces) == 1 and _SYLLABLES.fullmatch(name):  # no space parts the surname from the given name
        return [name[-2:], name[:2]] if len(name) > 3 else [name[-2:]]
    return [
        piece
        for piece, key in zip(pieces, fold(pieces), strict=True)
        if len(key) > 1 and key not in _NO_PARTS and not is_initial(piece)
    ]


@functools.lru_cache(1 << 14)
def is_initial(word: str) -> bool:
    """One letter, or its name in an Indian script."""
    return word.isalpha() if len(word) == 1 else word[0] >= "\u0900" and is_abbreviation(word)


@functools.lru_cache(1 << 14)
def is_dictionary_word(word: str) -> bool:
    """Far more words than ORDINARY, among them many surnames, such as smith."""
    return shipped_gazetteer().is_common_word(word)
