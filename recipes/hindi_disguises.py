"""Punjabi and Marathi have almost no text that may train a shipped model, so Hindi text stands in for it.

The three order their words alike. With its commonest words replaced from these model-written lists, a Hindi
sentence is no good Punjabi or Marathi, but shows the contexts in which their names stand.
"""

from dataclasses import replace
from random import Random

from onoma.text.tags import spans_to_tags, tags_to_spans

# hindi=replacement/replacement. One that starts with + is joined to the word before, as Marathi does.
_WORDS = {
    "pa": """
        के=ਦੇ की=ਦੀ/ਦੀ/ਦੀਆਂ का=ਦਾ में=ਵਿੱਚ/ਵਿਚ/ਚ/ਵਿਖੇ को=ਨੂੰ से=ਤੋਂ/ਨਾਲ ने=ਨੇ और=ਅਤੇ/ਤੇ एवं=ਅਤੇ तथा=ਅਤੇ व=ਤੇ पर=ਤੇ/ਉੱਤੇ
        है=ਹੈ हैं=ਹਨ था=ਸੀ थी=ਸੀ थे=ਸਨ कि=ਕਿ भी=ਵੀ लिए=ਲਈ यह=ਇਹ ये=ਇਹ वह=ਉਹ वे=ਉਹ वो=ਉਹ इस=ਇਸ उस=ਉਸ इन=ਇਨ੍ਹਾਂ
        उन्होंने=ਉਨ੍ਹਾਂ उन्हें=ਉਨ੍ਹਾਂ उनके=ਉਨ੍ਹਾਂ उनकी=ਉਨ੍ਹਾਂ इसके=ਇਸ एक=ਇੱਕ/ਇਕ कहा=ਕਿਹਾ बताया=ਦੱਸਿਆ किया=ਕੀਤਾ किए=ਕੀਤੇ
        गया=ਗਿਆ दिया=ਦਿੱਤਾ दी=ਦਿੱਤੀ दिए=ਦਿੱਤੇ लिया=ਲਿਆ रहा=ਰਿਹਾ हुआ=ਹੋਇਆ हुई=ਹੋਈ हुए=ਹੋਏ करने=ਕਰਨ करते=ਕਰਦੇ करता=ਕਰਦਾ
        होता=ਹੁੰਦਾ होती=ਹੁੰਦੀ होने=ਹੋਣ होगा=ਹੋਵੇਗਾ जाता=ਜਾਂਦਾ जाती=ਜਾਂਦੀ जाने=ਜਾਣ सकता=ਸਕਦਾ सकते=ਸਕਦੇ साथ=ਨਾਲ द्वारा=ਵੱਲੋਂ/ਵਲੋਂ/ਦੁਆਰਾ
        बाद=ਬਾਅਦ पहले=ਪਹਿਲਾਂ तक=ਤੱਕ लेकिन=ਪਰ या=ਜਾਂ तो=ਤਾਂ जब=ਜਦੋਂ अब=ਹੁਣ आज=ਅੱਜ यहां=ਇੱਥੇ यहाँ=ਇੱਥੇ अपने=ਆਪਣੇ अपनी=ਆਪਣੀ
        कुछ=ਕੁਝ सभी=ਸਾਰੇ अन्य=ਹੋਰ लोगों=ਲੋਕਾਂ लोग=ਲੋਕ हम=ਅਸੀਂ आप=ਤੁਸੀਂ बीच=ਵਿਚਕਾਰ पास=ਨੇੜੇ/ਕੋਲ खिलाफ=ਖ਼ਿਲਾਫ਼/ਵਿਰੁੱਧ समय=ਸਮੇਂ
        सिंह=ਸਿੰਘ गांव=ਪਿੰਡ गाँव=ਪਿੰਡ जिले=ਜ਼ਿਲ੍ਹੇ जिला=ਜ਼ਿਲ੍ਹਾ शहर=ਸ਼ਹਿਰ राज्य=ਸੂਬੇ/ਰਾਜ अध्यक्ष=ਪ੍ਰਧਾਨ नेता=ਆਗੂ मंत्री=ਮੰਤਰੀ
        सचिव=ਸਕੱਤਰ निवासी=ਵਾਸੀ पुत्र=ਪੁੱਤਰ श्री=ਸ੍ਰੀ/ਸ. विश्वविद्यालय=ਯੂਨੀਵਰਸਿਟੀ समिति=ਕਮੇਟੀ क्षेत्र=ਖੇਤਰ बात=ਗੱਲ दिल्ली=ਦਿੱਲੀ
    """,
    "mr": """
        के=+च्या/+चे की=+ची/+च्या का=+चा/+चे में=+मध्ये/+त/+ात/+ातील/+मधील/येथे/येथील को=+ला/+ना/यांना से=+हून/+पासून/+शी/+मधून
        ने=+ने/यांनी/यांनी पर=+वर लिए=+साठी तक=+पर्यंत द्वारा=+कडून साथ=सोबत भी=+ही और=आणि/व एवं=आणि तथा=तसेच है=आहे हैं=आहेत
        था=होता थी=होती थे=होते कि=की यह=हे/हा/ही ये=हे वह=तो/ती वे=ते इस=या उस=त्या इन=या उन्होंने=त्यांनी उन्हें=त्यांना
        उनके=त्यांच्या उनकी=त्यांची इसके=याच्या कहा=म्हणाले/म्हटले बताया=सांगितले किया=केले/केला/केली किए=केले गया=गेले/आले गई=आली
        दिया=दिले/दिला दी=दिली लिया=घेतला हुआ=झाला हुई=झाली हुए=झाले करने=करण्यात कर=करून नहीं=नाही बाद=नंतर पहले=आधी
        लेकिन=पण/मात्र या=किंवा तो=तर जब=जेव्हा अब=आता अपने=आपल्या अपनी=आपली कुछ=काही सभी=सर्व कई=अनेक दो=दोन लोगों=लोकांना
        हम=आम्ही जिले=जिल्ह्यातील जिला=जिल्हा गांव=गाव शहर=शहरात नेता=नेते पार्टी=पक्ष विश्वविद्यालय=विद्यापीठ विधायक=आमदार सांसद=खासदार
        पुलिस=पोलीस भाजपा=भाजप कांग्रेस=काँग्रेस ।=.
    """,
}


def disguised(sentences, language):
    entries = (entry.partition("=") for entry in _WORDS[language].split())
    choices, random = {hindi: others.split("/") for hindi, _, others in entries}, Random(0)
    return [_disguise(sentence, choices, random) for sentence in sentences]


def _disguise(sentence, choices, random):
    tokens, owners = [], []
    for word in sentence.tokens:
        word = random.choice(choices.get(word, [word]))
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
