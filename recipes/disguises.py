"""Stand-in text for languages that have little which may train a shipped model.

Hindi stands in for Punjabi and Marathi, and German for Dutch. With its commonest words replaced from these
model-written lists, a sentence is no good example of the other language, but shows where its names stand.
"""

from dataclasses import replace
from random import Random

from onoma.text.tags import spans_to_tags, tags_to_spans

# word=replacement/replacement. One that starts with + is joined to the word before, as Marathi does.
_WORDS = {
    "nl": """
        der=de die=de/de/die das=het/het/dat den=de dem=de/het des=van ein=een eine=een einen=een einem=een
        einer=een eines=een und=en oder=of aber=maar von=van vom=van im=in am=op/aan an=aan auf=op aus=uit
        bei=bij beim=bij mit=met nach=naar/na zu=te/naar zum=tot/naar zur=tot für=voor vor=voor durch=door
        über=over unter=onder gegen=tegen um=om bis=tot seit=sinds ohne=zonder zwischen=tussen
        während=tijdens laut=volgens als=als/toen wie=zoals dass=dat wenn=als weil=omdat ob=of ist=is
        sind=zijn war=was waren=waren wird=wordt werden=worden wurde=werd wurden=werden hat=heeft
        haben=hebben hatte=had hatten=hadden habe=heeft sei=is kann=kan können=kunnen konnte=kon
        soll=zal/zou sollen=zullen muss=moet will=wil er=hij sie=ze/zij es=het wir=we ich=ik man=men
        sich=zich sein=zijn seine=zijn seinen=zijn seiner=zijn seinem=zijn ihr=haar ihre=hun ihren=hun
        ihrer=hun ihm=hem ihn=hem diese=deze dieser=deze diesem=dit dieses=dit nicht=niet kein=geen
        keine=geen auch=ook noch=nog nur=alleen schon=al bereits=al dann=dan so=zo sehr=zeer mehr=meer
        viele=veel wieder=weer jetzt=nu nun=nu heute=vandaag gestern=gisteren dort=daar sowie=en
        jedoch=echter doch=maar sagte=zei/zegt sagt=zegt erklärte=aldus kam=kwam kommt=komt gibt=geeft
        geht=gaat steht=staat gewann=won spielte=speelde zwei=twee drei=drie ersten=eerste erste=eerste
        neue=nieuwe neuen=nieuwe großen=grote jahr=jaar jahre=jaar jahren=jaren stadt=stad gemeinde=gemeente
        regierung=regering präsident=president vorsitzende=voorzitter bürgermeister=burgemeester
        sprecher=woordvoerder unternehmen=bedrijf firma=bedrijf partei=partij zeitung=krant verein=club
        mannschaft=ploeg prozent=procent millionen=miljoen polizei=politie
    """,
    "pa": """
        के=ਦੇ की=ਦੀ/ਦੀ/ਦੀਆਂ का=ਦਾ में=ਵਿੱਚ/ਵਿਚ/ਚ/ਵਿਖੇ को=ਨੂੰ से=ਤੋਂ/ਨਾਲ ने=ਨੇ और=ਅਤੇ/ਤੇ
        एवं=ਅਤੇ तथा=ਅਤੇ व=ਤੇ पर=ਤੇ/ਉੱਤੇ है=ਹੈ हैं=ਹਨ था=ਸੀ थी=ਸੀ थे=ਸਨ कि=ਕਿ भी=ਵੀ
        लिए=ਲਈ यह=ਇਹ ये=ਇਹ वह=ਉਹ वे=ਉਹ वो=ਉਹ इस=ਇਸ उस=ਉਸ इन=ਇਨ੍ਹਾਂ उन्होंने=ਉਨ੍ਹਾਂ
        उन्हें=ਉਨ੍ਹਾਂ उनके=ਉਨ੍ਹਾਂ उनकी=ਉਨ੍ਹਾਂ इसके=ਇਸ एक=ਇੱਕ/ਇਕ कहा=ਕਿਹਾ बताया=ਦੱਸਿਆ
        किया=ਕੀਤਾ किए=ਕੀਤੇ गया=ਗਿਆ दिया=ਦਿੱਤਾ दी=ਦਿੱਤੀ दिए=ਦਿੱਤੇ लिया=ਲਿਆ रहा=ਰਿਹਾ
        हुआ=ਹੋਇਆ हुई=ਹੋਈ हुए=ਹੋਏ करने=ਕਰਨ करते=ਕਰਦੇ करता=ਕਰਦਾ होता=ਹੁੰਦਾ होती=ਹੁੰਦੀ
        होने=ਹੋਣ होगा=ਹੋਵੇਗਾ जाता=ਜਾਂਦਾ जाती=ਜਾਂਦੀ जाने=ਜਾਣ सकता=ਸਕਦਾ सकते=ਸਕਦੇ साथ=ਨਾਲ
        द्वारा=ਵੱਲੋਂ/ਵਲੋਂ/ਦੁਆਰਾ बाद=ਬਾਅਦ पहले=ਪਹਿਲਾਂ तक=ਤੱਕ लेकिन=ਪਰ या=ਜਾਂ तो=ਤਾਂ
        जब=ਜਦੋਂ अब=ਹੁਣ आज=ਅੱਜ यहां=ਇੱਥੇ यहाँ=ਇੱਥੇ अपने=ਆਪਣੇ अपनी=ਆਪਣੀ कुछ=ਕੁਝ सभी=ਸਾਰੇ
        अन्य=ਹੋਰ लोगों=ਲੋਕਾਂ लोग=ਲੋਕ हम=ਅਸੀਂ आप=ਤੁਸੀਂ बीच=ਵਿਚਕਾਰ पास=ਨੇੜੇ/ਕੋਲ
        खिलाफ=ਖ਼ਿਲਾਫ਼/ਵਿਰੁੱਧ समय=ਸਮੇਂ सिंह=ਸਿੰਘ गांव=ਪਿੰਡ गाँव=ਪਿੰਡ जिले=ਜ਼ਿਲ੍ਹੇ
        जिला=ਜ਼ਿਲ੍ਹਾ शहर=ਸ਼ਹਿਰ राज्य=ਸੂਬੇ/ਰਾਜ अध्यक्ष=ਪ੍ਰਧਾਨ नेता=ਆਗੂ मंत्री=ਮੰਤਰੀ
        सचिव=ਸਕੱਤਰ निवासी=ਵਾਸੀ पुत्र=ਪੁੱਤਰ श्री=ਸ੍ਰੀ/ਸ. विश्वविद्यालय=ਯੂਨੀਵਰਸਿਟੀ
        समिति=ਕਮੇਟੀ क्षेत्र=ਖੇਤਰ बात=ਗੱਲ दिल्ली=ਦਿੱਲੀ
    """,
    "mr": """
        के=+च्या/+चे की=+ची/+च्या का=+चा/+चे में=+मध्ये/+त/+ात/+ातील/+मधील/येथे/येथील
        को=+ला/+ना/यांना से=+हून/+पासून/+शी/+मधून ने=+ने/यांनी/यांनी पर=+वर लिए=+साठी
        तक=+पर्यंत द्वारा=+कडून साथ=सोबत भी=+ही और=आणि/व एवं=आणि तथा=तसेच है=आहे
        हैं=आहेत था=होता थी=होती थे=होते कि=की यह=हे/हा/ही ये=हे वह=तो/ती वे=ते इस=या
        उस=त्या इन=या उन्होंने=त्यांनी उन्हें=त्यांना उनके=त्यांच्या उनकी=त्यांची
        इसके=याच्या कहा=म्हणाले/म्हटले बताया=सांगितले किया=केले/केला/केली किए=केले
        गया=गेले/आले गई=आली दिया=दिले/दिला दी=दिली लिया=घेतला हुआ=झाला हुई=झाली हुए=झाले
        करने=करण्यात कर=करून नहीं=नाही बाद=नंतर पहले=आधी लेकिन=पण/मात्र या=किंवा तो=तर
        जब=जेव्हा अब=आता अपने=आपल्या अपनी=आपली कुछ=काही सभी=सर्व कई=अनेक दो=दोन
        लोगों=लोकांना हम=आम्ही जिले=जिल्ह्यातील जिला=जिल्हा गांव=गाव शहर=शहरात नेता=नेते
        पार्टी=पक्ष विश्वविद्यालय=विद्यापीठ विधायक=आमदार सांसद=खासदार पुलिस=पोलीस
        भाजपा=भाजप कांग्रेस=काँग्रेस ।=.
    """,
}


def disguised(sentences, language):
    entries = (entry.partition("=") for entry in _WORDS[language].split())
    choices, random = {word: others.split("/") for word, _, others in entries}, Random(0)
    if language == "nl":
        sentences = map(_with_small_nouns, sentences)
    return [_disguise(sentence, choices, random) for sentence in sentences]


def _with_small_nouns(sentence):
    tagged = enumerate(zip(sentence.tokens, sentence.tags[0], strict=True))
    tokens = [word.lower() if at and tag == "O" and word.istitle() else word for at, (word, tag) in tagged]
    return replace(sentence, tokens=tokens)


def _disguise(sentence, choices, random):
    tokens, owners = [], []
    for original in sentence.tokens:
        word = random.choice(choices.get(original.lower(), [original]))
        word = word[0].upper() + word[1:] if original[0].isupper() else word
        if word.startswith("+") and len(word) > 1 and tokens:
            tokens[-1] += word[1:]
        else:
            tokens.append(word)
        owners.append(len(tokens) - 1)
    spans, done = [], 0
    for first, after, kind in tags_to_spans(sentence.tags[0]):
        if owners[first] >= done:
            done = owners[after - 1] + 1
            spans.append((owners[first], done, kind))
    return replace(sentence, tokens=tokens, tags=[spans_to_tags(spans, len(tokens))])
