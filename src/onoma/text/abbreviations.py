"""Whether a full stop belongs to the word before it."""

import regex


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ABBREVIATIONS = _words("""
    mr mrs ms messrs dr drs prof st ste jr sr mt ft lt sgt capt cpl maj supt gov govt dept univ assn
    inc ltd corp co cos bros pvt ave blvd rd vs etc approx cf ph th chr wm smt shri adv rs
    sra srta sres dra lic ing arq avda av dña gral cía ltda ee uu pág eng profa exmo
    mme mlle mgr cie bd dott avv sigg geom dhr mevr mw ir bijv enz blz zgn gebr
    hr fr frl dipl bzw ca usw evtl ggf inkl vgl sog geb mio mrd str nr hl abs
    ifj özv kft zrt nyrt rt bt kb pl stb ún ld sz gy zs cs ny doç yrd şti vb
    esim ns tzv tj np ul św inż sv br
    ул им св гг тыс млн млрд руб проф акад ген обл пл др стр вул
    திரு திருமதி செல்வி श्रीमती ਸ੍ਰੀਮਤੀ মোসা ডাঃ
    """)
# These are also words, which may end a sentence; with a capital they are titles.
_TITLES = _words("Gen Col Sen Rep Rev Hon Pres Adm Brig Sig Mag Sta Sto")
_BEFORE_NUMBERS = _words("""
    no nos núm art vol pp fig tel op ch sec jan feb mar apr jun jul aug sep sept oct okt nov dec dez
    """)
LISTED_WORDS = _ABBREVIATIONS | _BEFORE_NUMBERS | {title.lower() for title in _TITLES}

# The blocks from Bengali to Malayalam are laid out as Devanagari is, so one pattern serves them all.
AS_DEVANAGARI = {code: 0x900 + code % 0x80 for code in range(0x980, 0xD80)} | dict.fromkeys((0x200C, 0x200D))
_INITIAL = regex.compile(
    r"""(?V1x)
      [\p{L}--\p{Hangul}--\p{Ethiopic}] \p{M}* ['׳]?
    | (?: \p{Devanagari} ् ){1,2} \p{Devanagari} \p{M}*
    # The names of Latin letters, in which Indian initials are written: es, em, ar, ex, ai, zed and so on.
    | [ऍऎएऐ] [ॱः]? (?: [सनऩमलचफप] ़? ्? | [ॻॽ] | क्स्? ) | आ (?: र्? | ॼ | [इईय] ) | ह[ॆे]च्? | वा[इईय]
    | [जझ] ़? [ॆेै] ड्? | ड[बप] [्ि]? ल (?: ् | ि )? यू
    """
)
_SHORT_SENTENCE_ENDS = _words("""
    है हैं था थे थी थीं हो हों हूँ हूं की दी दीं ली लीं दें लें दो लो भी ही न ना का क्या क्यों छे छो छुं
    """)

_MONTH_OR_CENTURY = regex.compile(
    r"""(?x) \s{1,3} (?i: j[aä]n[unv] | febr | m[äaá]r[zct] | [aá]pril | ma[ij]\b | május | j[uú][nl]i | augus
    | sz?eptemb | o[kc]t[oó]b | novemb | de[zc]emb | jahrhundert ) """
)
_ORDINAL = regex.compile(r"\d{1,3}(?:\.\d\d?)?|[IVX]{2,5}")
_BEFORE_ORDINAL = regex.compile(
    r"(?i)(?<=(?:^|[\r\n]|\b(?:de[mnrs]|die|das|[ai]m|vom|zu[mr]|beim|az)\s) {0,8})"
)
_NEXT_IS_NUMBER = regex.compile(r"\s{1,3}\d")
_NEXT_IS_LOWER_CASE = regex.compile(r"\s{1,3}\p{Ll}")


def is_abbreviation(word: str) -> bool:
    """Whether a word, given without its full stop, is an initial or an abbreviation wherever it stands."""
    word = word.rpartition("-")[2]
    if word.lower() in _ABBREVIATIONS or (word[:1].isupper() and word.capitalize() in _TITLES):
        return True
    word = word.translate(AS_DEVANAGARI)
    return word not in _SHORT_SENTENCE_ENDS and _INITIAL.fullmatch(word) is not None


def keeps_stop_here(text: str, start: int, stop: int) -> bool:
    """Whether the words around show `text[start:stop]` to be an ordinal or an abbreviation, as in No. 5."""
    word, after = text[start:stop], stop + 1
    if word.lower() in _BEFORE_NUMBERS:
        return _NEXT_IS_NUMBER.match(text, after) is not None
    if (
        word.isdigit()
        and _MONTH_OR_CENTURY.match(text, after)
        and (len(word) <= 2 or text[after + 1].islower())
    ):
        return True
    if not _ORDINAL.fullmatch(word):
        return False
    return bool(_NEXT_IS_LOWER_CASE.match(text, after) or _BEFORE_ORDINAL.match(text, start))
