"""The words that the matcher is told of: titles, legal forms and the like. Model-written."""

from onoma.entities.name_words import FORMS_OF_ADDRESS, GENERATIONS, LEGAL_FORMS, SEX_OF_GIVEN_NAME, TITLES
from onoma.matching.words import split_words
from onoma.text.folding import fold
from onoma.text.line_breaks import PARTICLES


def words(text):
    return [word for piece in fold(text.split()) for word in split_words(piece)]


def _sets(text):
    """Read sets of spellings, which are parted by semicolons. Commas part the spellings."""
    return [[" ".join(words(spelling)) for spelling in line.split(",")] for line in text.split(";")]


# In the name of a body, each spelling is read as the first of its set.
LEGAL_SPELLINGS = _sets("""
    ltd, limited, ltd., लिमिटेड, লিমিটেড, லிமிடெட், లిమిటెడ్, ലിമിറ്റഡ്, ਲਿਮਿਟੇਡ, ਲਿਮਟਿਡ, लि, лимитед, лтд;
    pvt, private, pte, प्राइवेट, प्रायव्हेट, প্রাইভেট, பிரைவேட், ప్రైవేట్, പ്രൈവറ്റ്, ਪ੍ਰਾਈਵੇਟ, प्रा; pvt
    ltd, p ltd; pty, proprietary; inc, incorporated; corp, corporation, corpn; co, company, cia, compañía,
    cie, compagnie; llc, l l c, limited liability company, limited liability co, ооо, ooo, o o o, тов, tov,
    общество с ограниченной ответственностью, obshchestvo s ogranichennoi otvetstvennostyu; llp, l l p,
    limited liability partnership; lp, l p, limited partnership; plc, p l c, public limited company; jsc, j
    s c, joint stock company, joint stock co, ао, ao, акционерное общество, aktsionernoe obshchestvo; pjsc,
    public joint stock company, пао, pao, публичное акционерное общество, ojsc, open joint stock company,
    оао, oao, открытое акционерное общество; cjsc, closed joint stock company, зао, zao, закрытое
    акционерное общество; gmbh, g m b h, gesellschaft mit beschränkter haftung, mbh, ges m b h; ag, a g,
    aktiengesellschaft; kg, kommanditgesellschaft; ev, e v, eingetragener verein; bv, b v, besloten
    vennootschap; nv, n v, naamloze vennootschap; sa, s a, sociedad anónima, société anonyme, sociedade
    anônima, spółka akcyjna; sa cv, sa de cv, s a de c v, s a de cv, sa de c v; cv, c v, de c v, de cv; sas,
    s a s, société par actions simplifiée; sarl, s a r l, société à responsabilité limitée; srl, s r l, s de
    r l, s de rl, società a responsabilità limitata; spa, s p a, società per azioni; sl, s l, sociedad
    limitada; ltda, limitada, lda; ab, aktiebolag; as, a s, aksjeselskap, anonim şirketi; oy, osakeyhtiö;
    kft, korlátolt felelősségű társaság; zrt, zártkörűen működő részvénytársaság; nyrt, nyilvánosan működő
    részvénytársaság; bt, betéti társaság; spzoo, sp z o o, sp z oo, spółka z ograniczoną
    odpowiedzialnością; sro, s r o; doo, d o o; bhd, berhad; sdn, sendirian; fze, free zone establishment;
    fzco, fzc, free zone company; kk, k k, kabushiki kaisha, 株式会社
    """)
PHRASES = {spelling: own[0] for own in LEGAL_SPELLINGS for spelling in own[1:] if spelling != own[0]}
PHRASES |= {"m s": "ms", "messrs": "ms", "u s a": "usa"}

# Each of these may stand for the others of its set.
SYNONYMS = _sets("""
    &, and, und, en, y, et, és, e, и, और, एंड; jr, junior, jnr, ifj; sr, senior, snr; 1, i, one, first; 2,
    ii, two, second; 3, iii, three, third; 4, iv, four, fourth; 5, v, five, fifth; 6, vi, six; 7, vii,
    seven; 8, viii, eight; 9, ix, nine; 10, x, ten; international, intl, int; national, natl, nat;
    manufacturing, mfg; brothers, bros; department, dept; association, assn, assoc; university, univ;
    institute, inst; services, svcs, service; management, mgmt; holdings, holding, hldgs; group, grp;
    technologies, technology, tech; industries, inds, ind; saint, st; mount, mt; government, govt;
    engineering, engg, eng; centre, center, ctr; laboratories, labs; bank, bk; trading, trdg; enterprises,
    enterprise, ent; investments, investment, inv; development, dev; financial, fin; systems, sys; mohammed,
    muhammad, mohammad, mohamed, md, mohd, muhd; kumar, kr; prasad, pd; william, wm; charles, chas; thomas,
    thos; maria, ma; francisco, paco, pancho, fco; jose, pepe; ignacio, nacho; guillermo, memo; enrique,
    quique; manuel, manolo; dolores, lola; guadalupe, lupe; jesus, chuy; antonio, toño; johannes, hans, jan;
    josef, sepp; giuseppe, beppe; istvan, pista; laszlo, laci; ferenc, feri; jozsef, joska; hendrik, henk;
    cornelis, kees; willem, wim; alexander, aleksandr, sasha; dmitry, dmitri, dima; mikhail, misha;
    vladimir, volodya, vova; ekaterina, katya; natalia, natasha; maria, masha; nikolai, kolya; ivan, vanya;
    bin, ibn, ben; al, el, ul; chatterjee, chattopadhyay; banerjee, bandyopadhyay; mukherjee, mukhopadhyay;
    ganguly, gangopadhyay
    """) + [[own for own in spellings if " " not in own] for spellings in LEGAL_SPELLINGS]

ADDED_TITLES = words("""
    mr mrs ms miss dr prof sir shri smt sri hon rev adv er ca late haji hajji sheikh mullah maulana imam
    pandit pt swami ji sahib saheb thiru tmt selvi km col gen maj capt lt ing lic mag dipl drs ir phd md
    esq mba obe mbe qc kc डॉ डा श्री श्रीमती पंडित स्व जी ডঃ ড ডা শ্রী டாக்டர் திரு డాక్టర్ డా శ్రీ ഡോ ശ്രീ ਡਾ ਸ੍ਰੀ
    """)
CLASSES = {
    "title": {*TITLES, *FORMS_OF_ADDRESS, *ADDED_TITLES} - {"md"},
    "male": {word for word, sex in (FORMS_OF_ADDRESS | SEX_OF_GIVEN_NAME).items() if sex == "mr"} - {"sr"},
    "female": {
        word for word, sex in (FORMS_OF_ADDRESS | SEX_OF_GIVEN_NAME).items() if sex in ("mrs", "ms", "miss")
    },
    "legal": {
        *LEGAL_FORMS,
        *" ".join(own[0] for own in LEGAL_SPELLINGS).split(),
        *words("sti pt tbk ohg ug aps gbr eg sac eirl"),
    },
    "generic": set(words("co company corp corporation inc incorporated group the pvt cv kg sdn")),
    "minor": {word for word in words(" ".join(PARTICLES) + " & und fur per para voor ul") if len(word) > 1}
    | {"&"},
    "generation": {*GENERATIONS, *words("jnr snr ifj vii viii")},
}
