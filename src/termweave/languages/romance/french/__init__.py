"""French."""

import re
from types import MappingProxyType

from termweave.languages.base import word_set
from termweave.languages.romance.conjugation import Tense, table
from termweave.languages.romance.french.conjugation import FrenchConjugation
from termweave.languages.romance.genders import EndingGenders
from termweave.languages.romance.language import Romance
from termweave.languages.romance.morphology import series
from termweave.languages.romance.words import Words

# A word in h elides unless the h is aspirated, as it is in most words from Germanic languages.
_MUTE_H = (
    "h(?:ab|aleine|allu|alt[eè]r|ameç|armon|e[bclmrux]|é(?!r[aio][su]|riss)|i(?:er|pp|st|ver|nd|lar)|o(?:l[io]|m[imoé]|nn|no|"
    "pi|r(?!s|de)|s)|ô|u(?:il|is|m)|y)"
)
_VOWEL = rf"(?!onz|oui\b|yao|y[aeou]\w)(?:[aeiouàâéèêëîïôùûœæy]|{_MUTE_H})"
_ENDINGS = (
    "[^eé]|[^t]é|isme|asme|age|ège|ème|ôme|mètre|(?<!ou)cle|scope|gramme|phone|graphe|logue",
    "ion|aison|té|tié|ette|elle|ille|esse|ise|euse|ouse|[ae]nce|ie|(?<![qg])ue|ée|ure|ade|tude|ière|trice|[ae]nde|ine|onne|"
    "enne|èse|ase|(?<!n)che|ive|[ae]nte|asse|ousse|[aoe]nse|thèque",
)
# The common exceptions to the endings, and common nouns in -e that no ending settles.
_NOUNS = (
    """avion camion million lion pion champion espion bastion comité côté été traité arrêté comté député invité musée
    lycée trophée silence squelette incendie génie parapluie murmure mercure grade stade magazine patrimoine
    domaine portefeuille cimetière gymnase dividende reproche service indice exercice bénéfice office espace
    commerce compte texte contexte groupe type site code titre filtre cadre centre nombre membre ordre registre
    chapitre module modèle rôle contrôle style symbole protocole volume terme risque disque masque bogue chèque
    principe doute geste reste monde verre chiffre coffre arbre exemple ensemble angle signe véhicule critère
    caractère ministère formulaire commentaire répertoire dictionnaire gestionnaire inventaire annuaire salaire
    territoire périphérique graphique régime vote acte""",
    """page image plage cage nage rage eau peau main fin faim façon leçon chanson rançon boisson moisson prison
    cloison garnison trahison guérison comparaison dent jument forêt mer cour loi foi fois paroi fourmi vertu
    tribu photo vidéo radio météo info démo moto auto clé clef part plupart mort nuit soif souris vis oasis voix
    croix paix noix toux appli app pub box chair crème erreur valeur couleur largeur longueur hauteur profondeur
    épaisseur grandeur grosseur chaleur douleur fleur peur lenteur rigueur vigueur vapeur odeur saveur faveur
    humeur rumeur teneur ampleur sœur horreur terreur douceur fraîcheur lourdeur lueur tumeur pesanteur table
    liste fenêtre lettre ligne carte date note base source ressource zone boîte barre règle forme plateforme somme
    gamme norme pièce place trace interface surface police étape équipe offre requête méthode période cible chaîne
    analyse taxe limite marge charge boucle école affaire histoire""",
)


_IMPERSONAL = re.compile(
    r"(n[e'] )?(faut|faudra|y |s' agit|existe|suffit|manque|reste|semble qu|se peut|(est|sera) (pas )?\w+ (de?|que?)\b)"
)


class French(Romance):
    addresses_formally = True
    plurals = (
        (r"\b(bal|festival|carnaval|récital|pneu|bleu|landau)$", r"\1s"),
        (r"\b(trav|vitr|cor|ém|b)ail$", r"\1aux"),
        (r"\b(bij|caill|ch|gen|hib|jouj|p)ou$", r"\1oux"),
        (r"\bœil$", "yeux"),
        ("([sxz])$", r"\1"),
        ("(au|eu)$", r"\1x"),
        ("al$", "aux"),
        ("$", "s"),
    )
    determiners = series("""
        le/la/les/les, un/une/des/des, du/de la/des/des, au/à la/aux/aux, ce/cette/ces/ces, mon/ma/mes/mes,
        ton/ta/tes/tes, son/sa/ses/ses, notre/notre/nos/nos, votre/votre/vos/vos, leur/leur/leurs/leurs,
        quel/quelle/quels/quelles, aucun/aucune/aucuns/aucunes, chaque/chaque/tous les/toutes les,
        -/-/plusieurs/plusieurs, -/-/quelques/quelques, tout/toute/-/-, -/-/certains/certaines""")
    partitives = series("""
        un/une/uns/unes, chacun/chacune/-/-, aucun/aucune/-/-, lequel/laquelle/lesquels/lesquelles,
        -/-/certains/certaines""")
    subject_pronouns = series("il/elle/ils/elles, celui/celle/ceux/celles")
    object_pronouns = series("le/la/les/les")
    agreeing_relatives = series("""
        lequel/laquelle/lesquels/lesquelles, auquel/à laquelle/auxquels/auxquelles,
        duquel/de laquelle/desquels/desquelles""")
    adjective_endings = series("""
        /e, e/e, s/se, s/sse, eux/euse, oux/ouse, f/ve, er/ère, el/elle, eil/eille, en/enne, on/onne, et/ette, et/ète,
        eur/eure, eur/euse, teur/trice, teur/teuse, al/ale/aux/ales, eau/elle/eaux/elles, gu/guë, c/que, anc/anche,
        long/longue, faux/fausse, doux/douce, vieux/vieille, sec/sèche, frais/fraîche, bref/brève, nul/nulle, fou/folle,
        gentil/gentille, favori/favorite, tiers/tierce, tout/toute/tous/toutes, dû/due/dus/dues""")
    invariable_ending = re.compile("(?:[aiouyè]s|[mr]ps|[in]ds|ers|ours|x)$")
    noun_suffix = re.compile("...(?:ment|[st]ion|age|ité|[ae]nce|isme)$")
    adjective_suffix = re.compile(
        r"..(?:ble|ique|aire|if|eux|[^i]el|[ct]iel|al|érieur|[ae]nt(?<!ment)|ide|ile|oire|ais|ois)$"
    )
    prenominal = word_set("""
        nouveau ancien autre même seul premier second deuxième troisième dernier prochain grand petit gros bon
        mauvais meilleur beau vieux jeune long tout tel nombreux différent divers principal propre vrai faux
        certain double""")
    cardinals = word_set("deux trois quatre cinq six sept huit neuf dix onze douze quinze vingt trente cent mille")
    masculine_prefixes = word_set("en marque porte pare garde presse tire ouvre coupe aide passe casse lave essuie")
    prefixes = masculine_prefixes | word_set(
        "sous sur arrière avant contre non semi demi mini micro auto anti vice après"
    )
    prepositions = word_set(
        "à de d' en dans sur sous par pour avec sans entre vers chez depuis pendant avant après contre selon via parmi"
    )
    indefinite_plural = "des"
    contractions = MappingProxyType({"de le": "du", "de les": "des", "à le": "au", "à les": "aux"})
    coordinators = word_set("et ou mais puis ni")
    subordinators = word_set("que qu' si quand lorsque lorsqu' car puisque puisqu' où comment pourquoi donc comme")
    comparing = word_set("comme")
    relative_pronouns = word_set("qui que qu' dont")
    object_relatives = word_set("que qu'")
    negations = word_set("ne n'")
    after_verbs = word_set("pas plus jamais toujours")
    adverbs = after_verbs | word_set(
        "non très trop assez moins bien mal déjà encore aussi peu maintenant "
        "désormais alors ensuite souvent presque beaucoup tant"
    )
    adverb_suffix = re.compile("(?<=..)ment$")
    clitics = word_set("me m' te t' se s' nous vous le la l' les lui leur y en")
    subjects = {"je": 1, "j'": 1, "tu": 2, "nous": 4, "vous": 5, "ils": 6, "elles": 6} | dict.fromkeys(
        ["il", "elle", "on", "c'", "cela", "ceci", "ça"], 3
    )
    drops_subjects = False
    reflexives = ("me", "te", "se", "nous", "vous", "se")
    stressed_pronouns = MappingProxyType({"te": "toi", "me": "moi"})

    conjugation_class = FrenchConjugation
    copulas = word_set("être sembler paraître apparaître rester devenir demeurer")
    auxiliaries = word_set("avoir")
    modals = word_set("pouvoir devoir aller vouloir falloir")
    helping_words = word_set(
        "est sont été être sera seront était étaient soit a ont ai avez avons avoir peut peuvent doit doivent"
    )
    particles = MappingProxyType({"en": (Tense.GERUND,)})
    takes_copula = word_set("""
        aller arriver partir repartir venir devenir revenir parvenir survenir intervenir rester tomber naître
        mourir décéder""")
    informal_words = table("tu: vous; te: vous; t': vous; toi: vous; ton: votre; ta: votre; tes: vos")
    formal_words = table("vous: te toi; votre: ton ta; vos: tes") | {"veuillez": ["merci de"]}

    liaisons = (
        ("du", _VOWEL, "de l'"),
        ("au", _VOWEL, "à l'"),
        ("([ldjmtsn]|qu|lorsqu|puisqu)e", _VOWEL, r"\1'"),
        ("la", _VOWEL, "l'"),
        ("([mts])a", _VOWEL, r"\1on"),
        ("ce", _VOWEL, "cet"),
        ("(nouv|b)eau", _VOWEL, r"\1el"),
        ("vieux", _VOWEL, "vieil"),
    )
    full_forms = {f"{one}'": f"{one}e" for one in ["l", "d", "j", "m", "t", "s", "n", "qu", "lorsqu", "puisqu"]} | {
        "nouvel": "nouveau",
        "bel": "beau",
        "vieil": "vieux",
    }

    def __init__(self, code: str) -> None:
        super().__init__(code)
        determiners = ("un, aucun, d'un, le", "une, aucune, d'une, la")
        likely = ("aire|[bcdgpt][lr]e", "(?<!oir)(?<!iqu)e")
        self.genders = EndingGenders(self, determiners, _ENDINGS, _NOUNS, likely)

    def is_impersonal(self, words: Words, at: int) -> bool:
        following = " ".join(words.between(at + 1, at + 7))

        return words[at] == "il" and (words[at + 1] == "vous" or bool(_IMPERSONAL.match(following)))

    def other_auxiliary(self, word: str, person: int) -> str:
        old, new = ("avoir", "être") if self.is_auxiliary(word) else ("être", "avoir")
        cells = [
            cell
            for cell, form in self.verbs.paradigm(old).items()
            if form == word and cell.tense is not Tense.IMPERATIVE
        ]
        return self.verbs.paradigm(new)[min(cells, key=lambda cell: cell.person != person)] if cells else word

    def other_address(self, words: Words, at: int, others: list[str]) -> list[str] | None:
        word, previous = words[at], words[at - 1]
        if (word == "ton" and self.is_determiner(previous)) or (word == "vous" and words[at - 2] == "rendez"):
            return None
        if word == "vous":
            is_stressed = words.is_hyphen(at - 1) or words.is_hyphen(at + 1) or not words[at + 1][:1].isalpha()
            is_object = bool(self.verbs.analyses(words[at + 1])) or words[at + 1] in self.clitics
            return ["toi" if is_stressed or not is_object else "te"]
        if word == "votre" and len(shown := {form.feminine for form in self.forms_shown(words[at + 1])}) == 1:
            return [others[shown.pop()]]
        return others
