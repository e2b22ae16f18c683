import pytest

from termweave.glossary.entries import Entry
from termweave.glossary.finding import find_targets
from termweave.languages import language_of
from termweave.languages.grammar import Formality, Use
from termweave.languages.romance.conjugation import Cell, Tense
from termweave.text.edits import Edited


@pytest.mark.parametrize(
    ("code", "infinitive", "tense", "forms"),
    [
        ("fr", "appeler", "present", "appelle appelles appelle appelons appelez appellent"),
        ("fr", "céder", "present", "cède cèdes cède cédons cédez cèdent"),
        ("fr", "lancer", "imperfect", "lançais lançais lançait lancions lanciez lançaient"),
        ("fr", "renvoyer", "future", "renverrai renverras renverra renverrons renverrez renverront"),
        ("fr", "obtenir", "past", "obtins obtins obtint obtînmes obtîntes obtinrent"),
        ("fr", "éteindre", "present", "éteins éteins éteint éteignons éteignez éteignent"),
        ("fr", "défaire", "subjunctive", "défasse défasses défasse défassions défassiez défassent"),
        ("fr", "interdire", "present", "interdis interdis interdit interdisons interdisez interdisent"),
        ("fr", "installer", "present", "installe installes installe installons installez installent"),
        ("es", "seguir", "present", "sigo sigues sigue seguimos seguís siguen"),
        ("es", "convertir", "subjunctive", "convierta conviertas convierta convirtamos convirtáis conviertan"),
        ("es", "enviar", "present", "envío envías envía enviamos enviáis envían"),
        ("es", "empezar", "subjunctive", "empiece empieces empiece empecemos empecéis empiecen"),
        ("es", "traducir", "past", "traduje tradujiste tradujo tradujimos tradujisteis tradujeron"),
        ("es", "leer", "past", "leí leíste leyó leímos leísteis leyeron"),
        ("es", "ofrecer", "present", "ofrezco ofreces ofrece ofrecemos ofrecéis ofrecen"),
        ("es", "poner", "past_subjunctive", "pusiera pusieras pusiera pusiéramos pusierais pusieran"),
        ("ro", "marca", "present", "marchez marchezi marchează marcăm marcați marchează"),
        ("ro", "arăta", "present", "arăt arăți arată arătăm arătați arată"),
        ("ro", "folosi", "subjunctive", "folosesc folosești folosească folosim folosiți folosească"),
        ("ro", "închide", "present", "închid închizi închide închidem închideți închid"),
    ],
)
def test_conjugation_and_its_analysis(code, infinitive, tense, forms):
    verbs = language_of(code).verbs
    for person, form in enumerate(forms.split(), 1):
        cell = Cell(Tense[tense.upper()], person)
        assert verbs.paradigm(infinitive)[cell] == form
        assert (infinitive, cell) in verbs.analyses(form)


@pytest.mark.parametrize(
    ("code", "term", "plural"),
    [
        ("fr", "carte bancaire", "cartes bancaires"),
        ("fr", "nouveau jeu de rôle", "nouveaux jeux de rôle"),
        ("fr", "mot-clé", "mots-clés"),
        ("fr", "adresse IP", "adresses IP"),
        ("fr", "données personnelles", "données personnelles"),
        ("fr", "prix", "prix"),
        ("es", "orden judicial", "órdenes judiciales"),
        ("es", "país", "países"),
        ("es", "análisis", "análisis"),
        ("es", "interfaz gráfica", "interfaces gráficas"),
        ("ro", "cont bancar", "conturi bancare"),
        ("ro", "fereastră de dialog", "ferestre de dialog"),
        ("pt", "cartão de crédito", "cartões de crédito"),
        ("it", "cartella di lavoro", "cartelle di lavoro"),
    ],
)
def test_plural(code, term, plural):
    assert language_of(code).plural(term) == plural


@pytest.mark.parametrize(
    ("code", "use", "terms"),
    [
        ("fr", Use.VERB, "valider, s'abonner, mettre à jour, reprendre, téléverser"),
        ("fr", Use.NOUN, "cahier, lettre, sauvegarde, mot de passe, répertoire de travail"),
        ("fr", Use.UNKNOWN, "pouvoir, abonné, en ligne, courant"),
        ("es", Use.VERB, "borrar, conectarse, iniciar sesión"),
        ("es", Use.NOUN, "lugar, cuenta, mujer"),
        ("ro", Use.VERB, "a citi, șterge, a se conecta"),
        ("ro", Use.NOUN, "carte, parolă"),
    ],
)
def test_part_of_speech(code, use, terms):
    assert {term: language_of(code).part_of_speech(term) for term in terms.split(", ")} == dict.fromkeys(
        terms.split(", "), use
    )


@pytest.mark.parametrize(
    ("code", "term", "text", "found"),
    [
        ("fr", "sélectionner", "Aucune ligne sélectionnée", "sélectionnée"),
        ("fr", "saisir", "Il a saisi son nom.", "saisi"),
        ("fr", "se connecter", "Vous pouvez vous connecter.", "connecter"),
        ("fr", "se connecter", "Connectez-vous.", "Connectez"),
        ("fr", "mettre à jour", "Ne le mettez pas à jour.", "mettez pas à jour"),
        ("fr", "accéder à", "Accédez au menu.", "Accédez au"),
        ("fr", "prêt", "La page est prête.", "prête"),
        ("fr", "sauvegarder", "Il la sauvegarde.", "sauvegarde"),
        ("fr", "sauvegarder", "Faites une sauvegarde.", None),
        ("fr", "port", "Fermez la porte.", None),
        ("es", "guardar", "Guárdelo aquí.", "Guárdelo"),
        ("es", "conectarse", "Puede conectarse o se conectará.", "conectarse"),
        ("es", "puerto", "Cierre la puerta.", None),
        ("ro", "fișier", "Numele fişierului", "fişierului"),
        ("ro", "a se conecta", "El s-a conectat.", "conectat"),
    ],
)
def test_finding_a_term(code, term, text, found):
    spans = find_targets(Entry("term", (term,)), text, code)
    assert next((text[start:end] for start, end in spans), None) == found


def readdressed(code, text, formality):
    """Every text that converting one address after another can give."""
    unmet = [one for one in language_of(code).addresses(text) if one.formality is not formality]
    if not unmet:
        return {text}
    return {one for way in unmet[0].converted for one in readdressed(code, Edited(text, way).text, formality)}


@pytest.mark.parametrize(
    ("code", "informal", "formal"),
    [
        ("fr", "Tu peux ouvrir ton compte.", "Vous pouvez ouvrir votre compte."),
        ("fr", "Veux-tu supprimer tes fichiers ?", "Voulez-vous supprimer vos fichiers ?"),
        ("fr", "Tu t'inscris avec ton adresse.", "Vous vous inscrivez avec votre adresse."),
        ("fr", "Connecte-toi ici.", "Connectez-vous ici."),
        ("fr", "Choisis ta langue.", "Choisissez votre langue."),
        ("fr", "Saisis ton nom et clique sur le bouton.", "Saisissez votre nom et cliquez sur le bouton."),
        ("fr", "Ne ferme pas la fenêtre.", "Ne fermez pas la fenêtre."),
        ("fr", "Nous t'enverrons un lien pour toi.", "Nous vous enverrons un lien pour vous."),
        ("fr", "Tu dois te connecter.", "Vous devez vous connecter."),
        ("es", "Introduce tu contraseña.", "Introduzca su contraseña."),
        ("es", "No cierres la ventana.", "No cierre la ventana."),
        ("es", "Haz clic en el botón y elige un archivo.", "Haga clic en el botón y elija un archivo."),
        ("es", "Conéctate ahora.", "Conéctese ahora."),
        ("es", "Guárdalo aquí.", "Guárdelo aquí."),
        ("es", "Tú puedes conectarte.", "Usted puede conectarse."),
        ("ro", "Alege un dosar.", "Alegeți un dosar."),
        ("ro", "Nu închide fereastra.", "Nu închideți fereastra."),
        ("ro", "Te poți conecta cu parola ta.", "Vă puteți conecta cu parola dumneavoastră."),
        ("ro", "Te rugăm să îți ștergi dosarele.", "Vă rugăm să vă ștergeți dosarele."),
        ("ro", "Știm că dorești un dosar.", "Știm că doriți un dosar."),
        ("ro", "Ai primit un mesaj.", "Ați primit un mesaj."),
        ("ro", "Trebuie să alegi un dosar.", "Trebuie să alegeți un dosar."),
    ],
)
def test_an_address_is_converted_both_ways(code, informal, formal):
    assert formal in readdressed(code, informal, Formality.MORE)
    assert informal in readdressed(code, formal, Formality.LESS)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("fr", "Affiche la liste des fichiers."),
        ("fr", "Le ton du rendez-vous est assez sec."),
        ("fr", "Les copies sont chez le client."),
        ("es", "Lista de cuentas"),
        ("es", "El sistema guarda las copias y muestra un aviso."),
        ("es", "Es posible que el sistema guarde una copia."),
        ("ro", "Clienții sunt conectați."),
        ("ro", "Aplicația salvează datele."),
    ],
)
def test_a_text_that_addresses_no_one(code, text):
    assert not list(language_of(code).addresses(text))
