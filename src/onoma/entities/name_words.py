"""Which words of a name tell whose it is. The lists are model-written."""

import functools
import unicodedata

import regex

from onoma.identifiers import TYPES as IDENTIFIER_TYPES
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
# Forms of address, under what they tell. Offices, such as senator, come and go, and part no two people.
FORMS_OF_ADDRESS = {
    word: meaning
    for meaning, words in {
        "mr": "mr mister sir lord herr herrn señor sr don dhr meneer heer monsieur shri sri "
        "श्री திரு শ্রী ਸ੍ਰੀ శ్రీ",
        "mrs": "mrs lady dame frau señora sra doña dña mevr mevrouw mw mme madame smt "
        "श्रीमती திருமதி শ্রীমতী ਸ੍ਰੀਮਤੀ",
        "ms": "ms",
        "miss": "miss señorita srta mlle kumari सुश्री कुमारी செல்வி",
        "dr": "dr dra doctor prof professor डॉ",
    }.items()
    for word in _keys(words)
}
CONJUNCTIONS = _keys("and und en és og och और आणि ও এবং ਅਤੇ மற்றும் మరియు и") | {"&", "/", "+"}
# Common given names that tell a Mr from a Mrs, and that name nobody in particular by themselves.
SEX_OF_GIVEN_NAME = dict.fromkeys(
    _keys("""
    aaron abdul adam ahmed ajay alan albert alberto alejandro alexander ali amit andras andreas andres andrew
    anil anthony antonio arjun arthur arun ashok attila ben benjamin bernd brian bruce carl carlos charles
    christian christopher colin craig daniel david deepak dennis diego dieter dirk donald douglas edward eric
    felix ferenc fernando francisco frank gabor gabriel ganesh gary george gerard graham gregory hans harry
    hassan hendrik henry ian ibrahim imran istvan ivan jack jacob james janos jason javier jeff jens jeremy
    jim joe johan johannes john jonathan jorge jose joseph joshua jozsef juan jurgen karl keith kenneth kevin
    klaus krishna lars laszlo luis lukas luke mahesh manoj manuel marc marco mark markus martin matthew
    matthias michael miguel mike mohamed mohammed mohan muhammad neil nicholas nick oliver omar pablo patrick
    paul pedro peter philip pierre pieter prakash rafael rahul raj rajesh ralph ramesh ravi raymond richard
    robert roger ronald ryan samuel sandor sanjay scott sean sebastian sergio simon stefan stephen steve
    steven stuart sunil suresh tamas thomas tim timothy tom tony uwe victor vijay viktor vikram walter werner
    willem william wolfgang zoltan
    """),
    "mr",
) | dict.fromkeys(
    _keys("""
    ada aisha alice alison amanda amy ana angela anita anja anjali ann anna anne annie asha barbara beth
    birgit carmen carol caroline catherine charlotte christina christine claire clara claudia cristina deborah
    deepa diana diane divya dolores donna dorothy elena elisabeth elizabeth ellen emily emma erika erzsebet
    eszter eva fatima fiona geeta gita grace hannah heather heike helen helga ilona ines ingrid irene isabel
    jane janet jennifer jessica joan johanna josefa judit judith julia julie karen karin katalin kate
    katharina katherine kathleen katrin kavita lakshmi laura lena linda lisa louise lucia lucy margaret maria
    marie marieke marta martha mary maya meena melissa michelle monica monika nancy natalie neha nicole nina
    olga olivia pamela patricia paula petra pilar pooja priya rachel radha rebecca rekha rita rosa rosalind
    rose ruth sabine sally sandra sara sarah sharon silvia sita sofia sophia sophie stephanie sunita susan
    susanne teresa ursula victoria wendy zoe zsuzsanna
    """),
    "mrs",
)
# So many people share these that, by itself, one points to nobody in another document.
COMMON_SURNAMES = _keys("""
    smith johnson williams jones miller davis wilson anderson taylor moore jackson thompson harris clark lewis
    robinson walker allen wright evans davies roberts murphy kelly lee garcía rodríguez martínez gonzález
    hernández lópez pérez sánchez fernández gómez ramírez torres díaz ruiz moreno silva santos müller
    schmidt schneider fischer weber meyer wagner becker schulz hoffmann koch bauer jansen janssen vries
    bakker visser smit meijer peeters kovács tóth szabó horváth varga molnár németh farkas balogh kumar singh
    kaur devi sharma patel shah gupta verma yadav mishra khan das dutta ghosh roy sarkar mondal banerjee
    chatterjee mukherjee patil pawar jadhav joshi deshmukh kulkarni shinde reddy rao naidu nair menon pillai
    iyer gill sandhu wang li zhang liu chen kim nguyen tran ivanov иванов कुमार सिंह देवी शर्मा पटेल शाह गुप्ता
    वर्मा यादव मिश्रा खान पाटील पवार जाधव जोशी देशमुख कुलकर्णी शिंदे দাস দত্ত ঘোষ রায় সরকার মণ্ডল খান ਸਿੰਘ ਕੌਰ
    ਕੁਮਾਰ குமார் రెడ్డి రావు నాయుడు కుమార్ നായർ മേനോൻ പിള്ള കുമാർ
    """)
KIN = frozenset(
    """
    mother father son daughter wife husband brother sister parents mum mom dad widow aunt uncle grandmother
    grandfather mutter vater sohn tochter ehefrau ehemann bruder schwester moeder vader zoon dochter
    echtgenote echtgenoot broer zus madre padre hijo hija esposa esposo marido hermano hermana anyja apja fia
    lánya felesége férje
    माता माँ पिता बेटा बेटे बेटी पत्नी पति भाई बहन आई वडील मुलगा मुलगी মা বাবা ছেলে মেয়ে স্ত্রী স্বামী
    """.split()
)
LEGAL_FORMS = _keys("""
    ltd limited inc incorporated corp corporation co company llc llp plc pvt private pty gmbh ag kg se ev bv
    nv sa sas sarl srl spa sl ab as asa oy oyj kft zrt nyrt bt ltda ооо оао пао लिमिटेड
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
# The words of headers, greetings and dates stand where names do in mail. They count as they are spelt.
MAIL_WORDS = frozenset(
    """
    Fwd Fw FW Forwarded Cc Bcc Sent Subject Van Aan Antw Verzonden Onderwerp Von An AW WG Gesendet Betreff De
    Para Enviado Asunto Feladó Címzett Küldve Tárgy Cheers cheers Thx thx Rgds Regards Hi Hiya Beste Groet
    Groeten Mvg Liebe Lieber Gruß Grüße LG VG MfG Hola Saludos Kedves Szia Üdv प्रिय भवदीय भवदीया
    सादर नमस्ते नमस्कार প্রিয়
    அன்புள்ள ప్రియమైన പ്രിയ ਪਿਆਰੇ jan feb mrt apr jun jul aug sep okt nov dec ene abr ago dic Mon Tue Wed Thu Fri
    Sat सोम मंगल बुध गुरु शुक्र शनि
    """.split()
)
_NO_PARTS = TITLES | GENERATIONS | LEGAL_FORMS
_PIECE = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
_ADDRESS = regex.compile(r"@|://|www\.|^[^\s.]{2,}\.\p{Ll}{2,}(?:$|[./])")
_SYLLABLES = regex.compile(r"[\p{Han}\p{Hangul}]{3,5}")


@functools.cache
def is_person(label: str) -> bool:
    return usual_name(label) == "PER"


@functools.lru_cache(1 << 14)
def names_person(name: str, label: str) -> bool:
    """Say whether a name is a person's. Under a user's own label, such as SOURCE, the classifier tells."""
    if " " not in name or label in IDENTIFIER_TYPES or is_standard(broader(label)):
        return is_person(label)
    return shipped_classifier().classify([name])[0].type == "PER"


def is_address(name: str) -> bool:
    """Say whether a name is, or holds, an e-mail address, a link or a domain."""
    return ("." in name or "@" in name or ":" in name) and _ADDRESS.search(name) is not None


def parts_of(name: str) -> list[str]:
    """List what may stand for the name by itself: its words, less initials and titles."""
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
    """Say whether a word is one letter, or its name in an Indian script."""
    return word.isalpha() if len(word) == 1 else word[0] >= "\u0900" and is_abbreviation(word)


def script_of(name: str) -> str:
    """Name the script of a name's first letter, such as LATIN."""
    return (
        "LATIN" if name.isascii() else unicodedata.name(next(filter(str.isalpha, name), "a"), "?").split()[0]
    )


def is_plain_word(word: str) -> bool:
    return word.lower() in ORDINARY or is_dictionary_word(word)


@functools.lru_cache(1 << 16)
def is_dictionary_word(word: str) -> bool:
    """Say whether a word is an ordinary one. There are far more than ORDINARY, and many are surnames too."""
    return shipped_gazetteer().is_common_word(word)
