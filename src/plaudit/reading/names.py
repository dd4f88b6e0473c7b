"""What a column's name says about it, in the languages that exports come in."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

# A word may stand for several concepts: "Bewertung" is a review or a rating, as its values show.
_VOCABULARY = {
    "review": """review reviews comment comments feedback opinion opinions testimonial
        recommendation avis commentaire commentaires kommentar kommentare rezension bewertung
        meinung erfahrungsbericht comentario comentarios resena resenas opiniao avaliacao
        recensione recensioni commento commenti recensie beoordeling opmerking opmerkingen
        anmeldelse recension omdome kommentti arvostelu palaute opinia komentarz recenzja
        recenze komentar yorum ulasan отзыв отзыва комментарий відгук σχολιο レビュー コメント
        口コミ クチコミ 感想 评论 評論 评价 評價 리뷰 후기 تعليق مراجعة""",
    "text": """text texts body content contents message verbatim tweet sentence texte texto
        testo tekst teksti inhalt contenu contenido conteudo contenuto tresc nachricht mensaje
        freitext текст 本文 内容 內容 正文 내용 النص""",
    "remark": """description note notes remark remarks details snippet narrative complaint
        suggestion suggestions advice reason experience said say anmerkung anmerkungen
        bemerkung bemerkungen remarque remarques observaciones observacoes""",
    "title": """title headline heading header subject summary titel uberschrift betreff titre
        titulo titolo tytul rubrik otsikko baslik judul заголовок タイトル 件名 标题 標題 제목""",
    "pros": """pros pro positive positives liked likes like good best advantages benefits
        strengths plus positiv vorteile positif positifs avantages positivo positivos ventajas
        positivi pregi pluspunten zalety плюсы достоинства 优点 良い点 장점""",
    "cons": """cons con negative negatives disliked dislikes dislike bad worst disadvantages
        drawbacks weaknesses minus improve improvement improvements negativ nachteile negatif
        negatifs inconvenients negativo negativos contras contra contro desventajas negativi
        difetti minpunten wady минусы недостатки 缺点 悪い点 단점""",
    "rating": """rating ratings rate rated star stars score grade nps csat satisfaction
        satisfied bubble bubbles points bewertung sterne punkte note etoile etoiles notation
        evaluation nota puntuacion calificacion valoracion estrellas estrelas avaliacao
        classificacao pontuacao voto valutazione punteggio stelle beoordeling waardering
        sterren cijfer betyg stjarnor stjerner vurdering bedommelse arvosana ocena hodnoceni
        puan penilaian zufriedenheit оценка рейтинг оцінка βαθμολογια 評価 星 评分 評分 星级
        평점 별점 تقييم التقييم""",
    "verdict": """recommend recommended recommends recommendation voted thumb thumbs label
        sentiment polarity target class liked""",
    "overall": "overall gesamt global globale general generale geral",
    "date": """date time datetime timestamp day month when epoch millis unix datum zeit
        zeitpunkt zeitstempel fecha data dato paivamaara tarih tanggal дата 日付 日時 日 日期
        时间 時間 날짜 일 التاريخ تاريخ""",
    "created": """created create creation submit submitted submission posted published publish
        publication written recorded reviewed erstellt publicacion 投稿 발행 작성""",
    "other_date": """updated update modified edited changed last stay stayed visit visited
        travel trip flown experience experienced order purchase purchased arrival departure
        checkin checkout check added seen delivery delivered aufenthalt sejour estancia""",
    "reply": """reply replies replied responded antwort reponse respuesta resposta risposta
        reactie antwoord svar odpowiedz yanit balasan ответ 返信 回复 回覆 답글""",
    "answer": "response responses answer answers",
    "owner": """owner developer dev host manager mgr seller merchant vendor admin agent
        moderator moderation internal management inhaber proprietaire propietario""",
    "person": """author reviewer user username customer guest member consumer client respondent
        recipient buyer visitor patient passenger profile nickname nick contact person traveler
        traveller requester kunde kunden gast autor verfasser benutzer nutzer auteur
        utilisateur cliente usuario autore utente klant gebruiker kund автор пользователь
        投稿者 ユーザー 用户 작성자""",
    "name": """name names username nickname title handle slug nom nombre nome naam navn namn
        nazwa имя название 名 名前 名称 명""",
    "id": "id ids uuid guid uid key code no nr number num identifier nummer numero 编号 番号",
    "outlet": """entity branch store shop outlet hotel property restaurant venue place listing
        clinic hostel accommodation dealer dealership filiale standort unterkunft betrieb
        magasin etablissement agence boutique tienda sucursal establecimiento restaurante loja
        filial negozio struttura ristorante albergo winkel vestiging butik sklep магазин филиал
        отель 店舗 ホテル 施設 门店 酒店 店铺 매장""",
    "product": """product item app application package game movie film book course drug asin
        sku offering clothing produkt artikel produit article producto produto prodotto urun
        produk товар 商品 产品 製品 상품 제품""",
    "company": """business company firm brand employer airline bank organization organisation
        webshop parent firma unternehmen entreprise empresa azienda bedrijf компания""",
    "location": "location site page unit ort lieu ubicacion locatie",
    "code": "asin sku",
    "count": """count counts total number num length len words votes vote helpful helpfulness
        useful funny likes anzahl playtime duration days age price""",
    "aggregate": """average avg mean median weighted aggregate max min best worst durchschnitt
        moyenne""",
    "english": "translated translation english en eng ubersetzung traduction traduccion",
    "original": "original orig raw untranslated",
    "aside": """url urls link links href image images img photo photos picture avatar email
        mail phone tel ip address adresse street city country state province region zip postal
        lat lng latitude longitude nationality language lang locale tags tag category
        categories type status source device version group job role position occupation query
        keywords ticket scraped crawled fetched exported retrieved birth birthday dob since
        joined bio about""",
    # Words that narrow nothing down, and so do not count as unknown.
    "": """the of at on in and a is do de del della di du des la le da der your our full main
        value utc gmt local iso attributes node fields data display public open ended free
        given up out im first""",
}
_QUESTION = re.compile(
    r"\?|？|^q\d+(?:_\d+)*$|^(?:\w{1,3}[.):] )?(?:what|why|how|please|tell us|is there"
    r"|any(?:thing)?|on a scale|would you|do you|describe)\b",
    re.IGNORECASE,
)


def fold(text: str) -> str:
    """Lower the case and drop accents, so that spellings compare equal."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


@dataclass(frozen=True)
class Meaning:
    """The concepts in a name, and how many of its words are unknown."""

    words: tuple[str, ...]
    concepts: frozenset[str]
    unknown: int
    question: bool

    def has(self, concepts: str) -> bool:
        """Say whether the name holds any of the space-separated concepts."""
        return not self.concepts.isdisjoint(concepts.split())

    def only(self, concepts: str) -> bool:
        """Say whether every word is filler or can stand for one of the concepts."""
        allowed = {"", *concepts.split()}
        return not self.unknown and all(_concepts()[word] & allowed for word in self.words)

    @property
    def known(self) -> bool:
        """Whether the name reads as a column's name and nothing else."""
        return bool(self.concepts) and not self.unknown


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """Read a column's name.

    Examples
    --------
    >>> meaning("reviewerName").words, meaning("BEWERTUNGSDATUM").words
    (('reviewer', 'name'), ('bewertung', 'datum'))
    """
    name = name.strip()[:300]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    splits = [_split(token) for token in re.findall(r"[^\W\d_]+", fold(spaced))]
    words = tuple(word for split in splits for word in split)
    concepts = frozenset(concept for word in words for concept in _concepts()[word] if concept)
    return Meaning(words, concepts, splits.count(()), bool(_QUESTION.search(name)))


@cache
def _concepts() -> dict[str, set[str]]:
    concepts: dict[str, set[str]] = {}
    for concept, words in _VOCABULARY.items():
        for word in fold(words).split():
            concepts.setdefault(word, set()).add(concept)
    return concepts


@lru_cache(maxsize=4096)
def _split(token: str) -> tuple[str, ...]:
    """Split a run-together name into known words; give nothing if any part is unknown."""
    if token in _concepts():
        return (token,)
    for end in range(min(len(token) - 1, 20), 0, -1):
        head, tail = token[:end], token[end:]
        if head in _concepts() and (end > 2 or not head.isascii()):
            # German joins words with an s.
            rest = _split(tail) or _split(tail.removeprefix("s"))
            if rest and (len(tail) > 2 or tail == "id" or not tail.isascii()):
                return (head, *rest)
    return ()
