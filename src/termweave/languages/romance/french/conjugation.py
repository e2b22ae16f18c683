"""French verbs."""

import re

from termweave.languages.romance.conjugation import (
    GERUND,
    INFINITIVE,
    PARTICIPLE,
    Conjugation,
    Paradigm,
    Tense,
    longest_ending,
    persons,
    table,
)

# An infinitive's ending, and what stands for it in the stems of: the present's singular, its first plural and its
# third plural; the future; the simple past; and in the participle.
_STEMS = table("""
    ir: i iss iss ir i i; ouvrir: ouvre ouvr ouvr ouvrir ouvri ouvert; ffrir: ffre ffr ffr ffrir ffri ffert
    coudre: coud cous cous coudr cousi cousu; repentir: repen repent repent repentir repenti repenti
    cueillir: cueille cueill cueill cueiller cueilli cueilli; saillir: saille saill saill saillir sailli sailli
    enir: ien en ienn iendr in enu; quérir: quier quér quièr querr qui quis; fuir: fui fuy fui fuir fui fui
    partir: par part part partir parti parti; répartir: réparti répartiss répartiss répartir réparti réparti
    sortir: sor sort sort sortir sorti sorti; assortir: assorti assortiss assortiss assortir assorti assorti
    servir: ser serv serv servir servi servi; asservir: asservi asserviss asserviss asservir asservi asservi
    sentir: sen sent sent sentir senti senti; mentir: men ment ment mentir menti menti
    dormir: dor dorm dorm dormir dormi dormi; vêtir: vêt vêt vêt vêtir vêti vêtu
    courir: cour cour cour courr couru couru; mourir: meur mour meur mourr mouru mort
    cevoir: çoi cev çoiv cevr çu çu; devoir: doi dev doiv devr du dû; mouvoir: meu mouv meuv mouvr mu mu
    voir: voi voy voi verr vi vu; prévoir: prévoi prévoy prévoi prévoir prévi prévu
    pourvoir: pourvoi pourvoy pourvoi pourvoir pourvu pourvu; pouvoir: peu pouv peuv pourr pu pu
    vouloir: veu voul veul voudr voulu voulu; savoir: sai sav sav saur su su; valoir: vau val val vaudr valu valu
    falloir: fau fall fall faudr fallu fallu; avoir: a av av aur eu eu; être: e ét ét ser fu été
    dre: d d d dr di du; prendre: prend pren prenn prendr pri pris; indre: in ign ign indr igni int
    soudre: sou solv solv soudr solu solu; mettre: met mett mett mettr mi mis
    battre: bat batt batt battr batti battu; rompre: romp romp romp rompr rompi rompu
    vaincre: vainc vainqu vainqu vaincr vainqui vaincu; uire: ui uis uis uir uisi uit
    crire: cri criv criv crir crivi crit; lire: li lis lis lir lu lu; dire: di dis dis dir di dit
    ffire: ffi ffis ffis ffir ffi ffi; rire: ri ri ri rir ri ri; faire: fai fais fais fer fi fait
    traire: trai tray trai trair - trait; plaire: plai plais plais plair plu plu; aître: ai aiss aiss aîtr u u
    naître: nai naiss naiss naîtr naqui né; nnaître: nnai nnaiss nnaiss nnaîtr nnu nnu
    croître: croi croiss croiss croîtr cru cru; clure: clu clu clu clur clu clu
    inclure: inclu inclu inclu inclur inclu inclus; suivre: sui suiv suiv suivr suivi suivi
    vivre: vi viv viv vivr vécu vécu; clore: clo clos clos clor - clos; croire: croi croy croi croir cru cru
    boire: boi buv boiv boir bu bu
""")
_PRESENT = table("""
    être: suis es est sommes êtes sont; avoir: ai as a avons avez ont; aller: vais vas va allons allez vont
    faire: fais fais fait faisons faites font; dire: dis dis dit disons dites disent
    pouvoir: peux peux peut pouvons pouvez peuvent; vouloir: veux veux veut voulons voulez veulent
    valoir: vaux vaux vaut valons valez valent
""")
_SUBJUNCTIVE = table("""
    être: sois sois soit soyons soyez soient; avoir: aie aies ait ayons ayez aient
    aller: aille ailles aille allions alliez aillent; faire: fasse fasses fasse fassions fassiez fassent
    pouvoir: puisse puisses puisse puissions puissiez puissent; savoir: sache saches sache sachions sachiez sachent
    vouloir: veuille veuilles veuille voulions vouliez veuillent; valoir: vaille vailles vaille valions valiez vaillent
""")
_IMPERATIVE = table("""
    être: - sois - soyons soyez; avoir: - aie - ayons ayez; savoir: - sache - sachons sachez
    vouloir: - veuille - veuillons veuillez; aller: - va - allons allez; pouvoir: -; devoir: -; falloir: -
""")
_GERUND = {"avoir": "ayant", "savoir": "sachant"}
_CIRCUMFLEX = str.maketrans("iu", "îû")
_IMPERFECT = ["ais", "ais", "ait", "ions", "iez", "aient"]


class FrenchConjugation(Conjugation):
    models = ("er", "cer", "ger", "oyer", "uyer", "ayer", "aller", "envoyer", *_STEMS)
    productive = ("er",)
    stem_changes = (("è(?=[^aeiouéè]+$)", "e"), ("è(?=[^aeiouéè]+$)", "é"), ("(?<=e)(l|t)\\1$", "\\1"))

    def _conjugate(self, infinitive: str) -> Paradigm:
        if infinitive.endswith("er"):
            model = infinitive  # "aller" is irregular, but "installer" isn't
            stems = self._stems_in_er(infinitive)
        else:
            model = longest_ending(infinitive, _STEMS) or ""
            stems = [infinitive.removesuffix(model) + stem for stem in _STEMS[model]]
        singular, plural, third, future, past, participle = stems
        endings = ("", "s", "") if singular[-1] == "e" else ("s", "s", "" if singular[-1] in "dtc" else "t")
        present = [singular + ending for ending in endings] + [_add(plural, "ons"), plural + "ez", third + "ent"]
        if model.endswith(("aître", "oître")):
            present[2] = singular[:-1] + "ît"
        present[2] = {"clot": "clôt", "plait": "plaît"}.get(present[2], present[2])
        subjunctive = [third + "e", third + "es", third + "e", plural + "ions", plural + "iez", third + "ent"]

        def irregular(forms: dict[str, list[str]]) -> list[str]:
            is_apart = model == "dire" and infinitive not in ("dire", "redire")  # "vous interdisez"
            prefix = infinitive.removesuffix(model)
            return [] if is_apart else [prefix * (form != "-") + form for form in forms.get(model, ())]

        present = irregular(_PRESENT) or present
        return {
            INFINITIVE: infinitive,
            GERUND: _GERUND.get(infinitive, _add(plural, "ant")),
            PARTICIPLE: participle,
            **persons(Tense.PRESENT, present),
            **persons(Tense.IMPERATIVE, irregular(_IMPERATIVE) or ["-", present[0], "-", present[3], present[4]]),
            **persons(Tense.IMPERFECT, (_add(plural, ending) for ending in _IMPERFECT)),
            **persons(Tense.FUTURE, (future + ending for ending in ["ai", "as", "a", "ons", "ez", "ont"])),
            **persons(Tense.CONDITIONAL, (future + ending for ending in _IMPERFECT)),
            **persons(Tense.SUBJUNCTIVE, irregular(_SUBJUNCTIVE) or subjunctive),
            **persons(Tense.PAST, _past(plural, past)),
        }

    def _stems_in_er(self, infinitive: str) -> list[str]:
        stem = strong = future = infinitive[:-2]
        if stem.endswith(("oy", "uy", "ay")):
            strong = future = stem[:-1] + "i"
        elif found := re.search("([eé])([bcdfgmnpt]?[lr]|[cdgmnstvz]|ch|gn|[gq]u|vr)$", stem):
            strong = stem[: found.start()] + "è" + found[2]
            if found[1] == "e" and found[2] in ("l", "t") and not self.has_form(infinitive, strong + "ent"):
                strong = stem + found[2]  # "appelle", but "achète"
            strong = stem if found[1] == "e" and len(found[2]) > 1 and found[2] != "vr" else strong
            future = strong if found[1] == "e" else stem
        future = "ir" if infinitive == "aller" else re.sub("envoier$", "enverr", future + "er")
        return [strong + "e", stem, strong, future, "", stem + "é"]


def _add(stem: str, ending: str) -> str:
    """A soft c or g stays soft."""
    return re.sub("c$", "ç", re.sub("g$", "ge", stem)) + ending if ending[0] in "aâo" else stem + ending


def _past(plural: str, stem: str) -> list[str]:
    if not stem:
        return [_add(plural, ending) for ending in ["ai", "as", "a", "âmes", "âtes", "èrent"]]
    if stem.endswith("-"):
        return []
    long = re.sub("[iu](?=n?$)", lambda found: found[0].translate(_CIRCUMFLEX), stem)
    return [stem + "s", stem + "s", stem + "t", long + "mes", long + "tes", stem + "rent"]
