"""A case is a draft with the model's own words in brackets, or its copy of the term in braces; a term; the result."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.languages import language_of
from termweave.languages.grammar import Gender, Slot, Use
from termweave.text.edits import Edited


def fittings(code, draft, term, **details):
    """Each text with its fitting, the lowest penalty first."""
    language, found = language_of(code), re.search(r"[\[{](.*?)[\]}]", draft)
    text, span = re.sub(r"[\[\]{}]", "", draft), (found.start(), found.end() - 2)
    details.setdefault("inflected", found[1].endswith(("s", "x", "i", "e", "lor")))
    if "gender" not in details and (noun := language.genders.noun_of(term)):
        details["gender"] = language.genders.listed(noun)
    ranked = sorted(language.fit(Slot(text, span, term, "[" in draft, **details)), key=lambda one: one.penalty)
    texts = {}
    for one in ranked:
        texts.setdefault(Edited(text, [one.term, *one.others]).text, one)
    return texts


def cases(code, lines):
    return [(code, *line.strip().split(" | ")) for line in lines.strip().splitlines()]


FRENCH = """
    Le [dossier] est plein. | corbeille | La corbeille est pleine.
    Fermez la [fenêtre]. | écran | Fermez l'écran.
    L'[outil] n'a pas pu être installé. | machine | La machine n'a pas pu être installée.
    Le titre du [document] est trop court. | annonce | Le titre de l'annonce est trop court.
    La taille de l’[image] est inconnue. | cliché | La taille du cliché est inconnue.
    Revenez à la [liste] précédente. | tableau | Revenez au tableau précédent.
    Parlez au [vendeur]. | équipe | Parlez à l'équipe.
    Ajoutez une nouvelle [page]. | onglet | Ajoutez un nouvel onglet.
    Cette [page] est vide et sera supprimée. | onglet | Cet onglet est vide et sera supprimé.
    Cet [onglet] reste ouvert. | fenêtre | Cette fenêtre reste ouverte.
    Mon [compte] est bloqué. | identité | Mon identité est bloquée.
    Ouvrez le [grenier]. | hangar | Ouvrez le hangar.
    Ouvrez le [journal]. | historique des ventes | Ouvrez l'historique des ventes.
    Tous les anciens [fichiers] sont là. | pièce jointe | Toutes les anciennes pièces jointes sont là.
    Les [tâches] urgentes sont terminées. | travail | Les travaux urgents sont terminés.
    Les [dossiers] sont pleins. | sous-répertoire | Les sous-répertoires sont pleins.
    Le [message] que vous avez envoyé est trop long. | lettre | La lettre que vous avez envoyée est trop longue.
    Ouvrez le [message] qui a été reçu. | lettre | Ouvrez la lettre qui a été reçue.
    Le [dossier] dans lequel vous travaillez | zone | La zone dans laquelle vous travaillez
    Le [nom] de la page est trop long. | désignation | La désignation de la page est trop longue.
    Le [rapport] est-il prêt ? | note | La note est-elle prête ?
    Quel est le [prix] ? | valeur | Quelle est la valeur ?
    Un des [fichiers] est ouvert. | image | Une des images est ouverte.
    Copiez un ou plusieurs [fichiers]. | image | Copiez une ou plusieurs images.
    Aucun [résultat] trouvé | réponse | Aucune réponse trouvée
    Le [message] n'est pas parti car il est trop gros. | lettre | La lettre n'est pas partie car elle est trop grosse.
    Le [fichier] existe et il est possible de continuer. | image | L'image existe et il est possible de continuer.
    Le [rapport] décrit les ventes. | note | La note décrit les ventes.
    La [page] présente les ventes. | document | Le document présente les ventes.
    Le [serveur] contient un fichier qui est ouvert. | machine | La machine contient un fichier qui est ouvert.
    La [configuration] est enregistrée. | paramètres | Les paramètres sont enregistrés.
    Le [contenu] change souvent. | données | Les données changent souvent.
    [Erreur] de réseau | incident | Incident de réseau
    Nom d'[utilisateur] | membre | Nom de membre
    Nom de [serveur] | hôte | Nom d'hôte
    Une panne [électrique] | tension | Une panne de tension
    Le « [dossier] » est plein. | corbeille | La « corbeille » est pleine.
    ￼ [fichiers] supprimés | image | ￼ images supprimées
    Le {corbeille} est plein. | corbeille | La corbeille est pleine.
    Les {canal} sont ouvertes. | canal | Les canaux sont ouverts.
    Une adresse [incorrecte] | erroné | Une adresse erronée
    Les pages sont [vides]. | blanc | Les pages sont blanches.
    La connexion est [rapide]. | sûr | La connexion est sûre.
    Les fichiers [cachés] | invisible | Les fichiers invisibles
    Créez une [nouvelle] image. | inédit | Créez une image inédite.
    Ouvrez l'[ancien] fichier. | obsolète | Ouvrez le fichier obsolète.
    Voici de [nouveaux] outils. | récent | Voici des outils récents.
    Voici un [vieux] livre. | ancien | Voici un ancien livre.
    Les pages sont [actuelles]. | mis à jour | Les pages sont mises à jour.
    Une liaison {chiffré} | chiffré | Une liaison chiffrée
    Le système [crée] un rapport. | produire | Le système produit un rapport.
    Ils [suppriment] les copies. | jeter | Ils jettent les copies.
    Nous [commandons] du papier. | acheter | Nous achetons du papier.
    Il [commandera] du papier. | acheter | Il achètera du papier.
    Nous [modifions] le texte. | changer | Nous changeons le texte.
    Je [télécharge] le fichier. | importer | J'importe le fichier.
    Il n'[affiche] rien. | montrer | Il ne montre rien.
    [Entrez] votre nom. | saisir | Saisissez votre nom.
    [Supprimer] le compte | détruire | Détruire le compte
    Impossible de [charger] la page | ouvrir | Impossible d'ouvrir la page
    Quittez en [fermant] la fenêtre. | réduire | Quittez en réduisant la fenêtre.
    Les images ont été [envoyées]. | transmettre | Les images ont été transmises.
    Elle a [envoyé] les images. | transmettre | Elle a transmis les images.
    La page a été [rechargée]. | réactualiser | La page a été réactualisée.
    N'[actualisez] pas la page. | mettre à jour | Ne mettez pas à jour la page.
    [Actualisez]-le. | mettre à jour | Mettez-le à jour.
    Il ne [met pas à jour] la page. | actualiser | Il n'actualise pas la page.
    [Ouvrez] le menu. | accéder à | Accédez au menu.
    Vous devez [entrer] ici. | s'identifier | Vous devez vous identifier ici.
    Veuillez [entrer]. | s'identifier | Veuillez vous identifier.
    [Entrez] maintenant. | s'identifier | Identifiez-vous maintenant.
    Elle a [démissionné] hier. | se retirer | Elle s'est retirée hier.
    Il s'est [inscrit] hier. | ouvrir une session | Il a ouvert une session hier.
    Vous pouvez vous [inscrire]. | ouvrir une session | Vous pouvez ouvrir une session.
    [Connectez]-vous ici. | ouvrir une session | Ouvrez une session ici.
    Se [connecter] | ouvrir une session | Ouvrir une session
    Je m'[inscris] demain. | se présenter | Je me présente demain.
    La fenêtre s'[ouvre]. | déplier | La fenêtre se déplie.
    Les lettres sont [arrivées]. | aboutir | Les lettres ont abouti.
    [Ajout] d'un compte | créer | Créer un compte
    [Suppression] du compte | détruire | Détruire le compte
    [Envoi] de fichiers | transmettre | Transmettre des fichiers
    [Sauvegarde] | conserver | Conserver
    Ouvrez les [favoris]. | marque-page | Ouvrez les marque-pages.
    La [rubrique] est longue. | en-tête | L'en-tête est long.
    Ouvrez le menu et [copier] le lien. | reproduire | Ouvrez le menu et reproduisez le lien.
    Vous pouvez vous [retire]. | se désabonner | Vous pouvez vous désabonner.
    Fermez la [porte]. | accès | Fermez l'accès.
    La [commande] est partie. | colis | Le colis est parti.
    La page a été {imprimer}. | imprimer | La page a été imprimée.
    Vous {imprimer} la page. | imprimer | Vous imprimez la page.
    Vous pouvez {se désabonner}. | se désabonner | Vous pouvez vous désabonner.
"""
SPANISH = """
    El [archivo] está vacío. | carpeta | La carpeta está vacía.
    El nombre de la [página] es largo. | documento | El nombre del documento es largo.
    Vuelva al [menú] anterior. | lista | Vuelva a la lista anterior.
    Abra la primera [página]. | capítulo | Abra el primer capítulo.
    Es un buen [plan]. | idea | Es una buena idea.
    La [zona] está protegida. | área | El área está protegida.
    Todos los [archivos] nuevos fueron eliminados. | imagen | Todas las imágenes nuevas fueron eliminadas.
    Los [avisos] están activados. | notificación | Las notificaciones están activadas.
    Los [bolígrafos] son rojos. | lápiz | Los lápices son rojos.
    Las [claves] son secretas. | código de acceso | Los códigos de acceso son secretos.
    No hay ningún [elemento] seleccionado. | fila | No hay ninguna fila seleccionada.
    Textos y [fotos] | imagen | Textos e imágenes
    Elija un [archivo] y ábralo. | carpeta | Elija una carpeta y ábrala.
    La [aplicación] guarda los cambios. | programa | El programa guarda los cambios.
    La [configuración] ha sido guardada. | ajustes | Los ajustes han sido guardados.
    El {carpeta} está lleno. | carpeta | La carpeta está llena.
    Una conexión [segura] | cifrado | Una conexión cifrada
    Las cuentas están [activas]. | disponible | Las cuentas están disponibles.
    Cree una [nueva] carpeta. | vacío | Cree una carpeta vacía.
    El sistema [presenta] un aviso. | mostrar | El sistema muestra un aviso.
    [Seleccione] un archivo. | elegir | Elija un archivo.
    No [elimines] la copia. | destruir | No destruyas la copia.
    Ellos [solicitaron] ayuda. | pedir | Ellos pidieron ayuda.
    Mañana [recibirá] la clave. | obtener | Mañana obtendrá la clave.
    La carpeta fue [cerrada]. | abrir | La carpeta fue abierta.
    Se ha [guardado] la carpeta. | escribir | Se ha escrito la carpeta.
    Está [examinando] el disco. | leer | Está leyendo el disco.
    Puede [guardarlo] aquí. | almacenar | Puede almacenarlo aquí.
    [Guárdelo] aquí. | colocar | Colóquelo aquí.
    Puedes [entrar] ahora. | conectarse | Puedes conectarte ahora.
    [Entre] ahora. | conectarse | Conéctese ahora.
    El usuario ha [entrado]. | conectarse | El usuario se ha conectado.
    El usuario se [conecta] hoy. | iniciar sesión | El usuario inicia sesión hoy.
    Debe [conectarse] primero. | iniciar sesión | Debe iniciar sesión primero.
    Las fotos han sido {subir}. | subir | Las fotos han sido subidas.
"""
ROMANIAN = """
    [Dosarul] este plin. | cutie | Cutia este plină.
    [Pagina] a fost ștearsă. | document | Documentul a fost șters.
    Numele [clientului] este lung. | firmă | Numele firmei este lung.
    Titlul [paginii] | aplicație | Titlul aplicației
    Lista [clienților] | membru | Lista membrilor
    Avem două [camere]. | birou | Avem două birouri.
    Toate [paginile] au fost salvate. | articol | Toate articolele au fost salvate.
    Toți [clienții] sunt activi. | cont | Toate conturile sunt active.
    Creați un nou [dosar]. | listă | Creați o nouă listă.
    Mărimea acestui [dosar] important | cerere | Mărimea acestei cereri importante
    Nu ștergeți vechiul [dosar]. | factură | Nu ștergeți vechea factură.
    [Parola] contului a expirat. | cod secret | Codul secret al contului a expirat.
    [Parola] mea este nouă. | cod | Codul meu este nou.
    [Fereastra] ar trebui închisă. | panou | Panoul ar trebui închis.
    Vrem ca [mesajul] să fie afișat. | notă | Vrem ca nota să fie afișată.
    [Ordnerul] este gol. | sacoșă | Sacoșa este goală.
    Dosarul a fost [şters]. | elimina | Dosarul a fost eliminat.
    Folosim o conexiune [sigură]. | protejat | Folosim o conexiune protejată.
    Deschideți [noul] dosar. | recent | Deschideți dosarul recent.
    [Selectaţi] un dosar. | a alege | Alegeți un dosar.
    Aplicația [salvează] datele. | a stoca | Aplicația stochează datele.
    Trebuie să [salveze] datele. | a citi | Trebuie să citească datele.
    Paginile au fost [salvate]. | a deschide | Paginile au fost deschise.
    [Transmiterea] facturii | a expedia | Expediați factura
    Există două [erori]. | defect | Există două defecte.
    Lista [clienților] noi | abonat | Lista abonaților noi
    El a [intrat] ieri. | a se conecta | El s-a conectat ieri.
"""
PORTUGUESE = """
    O [arquivo] está vazio. | pasta | A pasta está vazia.
    O nome do {pasta} | pasta | O nome da pasta
    Clique na [página] selecionada. | documento | Clique no documento selecionado.
"""


@pytest.mark.parametrize(
    ("code", "draft", "term", "expected"),
    cases("fr", FRENCH) + cases("es", SPANISH) + cases("ro", ROMANIAN) + cases("pt", PORTUGUESE),
)
def test_the_right_form_is_among_the_likeliest_and_is_sure(code, draft, term, expected):
    found = fittings(code, draft, term)
    best = [text for text, one in found.items() if one.penalty == next(iter(found.values())).penalty]
    assert expected in best, found
    assert len(best) <= 2, found
    assert found[expected].sure


@pytest.mark.parametrize(
    ("code", "draft", "term"),
    [
        ("fr", "Le fichier a été [téléchargé].", "téléchargement"),
        ("fr", "Vous [sauvegardez] la page.", "copie"),
        ("fr", "La [sauvegarde] a échoué.", "enregistrer"),
        ("fr", "[Ajout] réussi", "créer"),
        ("fr", "Ouvrez le sous-[dossier].", "classeur"),
        ("es", "La [descarga] ha fallado.", "bajar"),
        ("ro", "[Transmiterea] a eșuat.", "a expedia"),
    ],
)
def test_no_fitting_where_the_draft_has_another_part_of_speech_or_more_than_the_term(code, draft, term):
    assert not fittings(code, draft, term)


def test_no_fitting_where_another_word_would_be_lost():
    assert not fittings("fr", "Ouvrez le [navigateur].", "toile", joined=(False, True))


def test_the_words_that_attend_to_the_source_term_all_give_way():
    draft = "Le mot de passe du compte est court."
    found = fittings("fr", draft.replace("mot", "[mot]"), "clé", share=lambda span: 0.8 if span[1] <= 18 else 0.1)
    assert "La clé du compte est courte." in found


def test_a_singular_term_may_replace_a_plural_where_the_source_is_not_inflected():
    found = fittings("fr", "Les [paramètres] sont enregistrés.", "configuration", inflected=False)
    assert list(found) == ["La configuration est enregistrée.", "Les configurations sont enregistrées."]
    assert list(fittings("fr", "La liste des [membres]", "abonné", inflected=False)) == ["La liste des abonnés"]


def test_a_given_gender_wins_and_an_unknown_one_is_unsure_only_where_it_shows():
    assert list(fittings("fr", "Le [guide] est neuf.", "livre", gender=Gender.FEMININE)) == ["La livre est neuve."]
    found = fittings("fr", "Le [guide] est neuf.", "mode", gender=None)
    assert {text: one.sure for text, one in found.items()} == {"Le mode est neuf.": False, "La mode est neuve.": False}
    assert [one.sure for one in fittings("fr", "Ouvrez les [guides].", "mode", gender=None).values()] == [True]


def test_an_exact_term_stays_as_it_is_and_its_neighbours_agree():
    found = fittings("fr", "Les [dossiers] sont pleins.", "Box", exact=True, gender=Gender.FEMININE, use=Use.NOUN)
    assert list(found) == ["Les Box sont pleines."]


def test_a_word_that_may_belong_to_either_noun_is_left_to_the_model():
    assert set(fittings("fr", "Le nom du [fichier] choisi", "page")) == {
        "Le nom de la page choisie",
        "Le nom de la page choisi",
    }


WORDS = (
    "le la l' de d' du se s' ne pas est a été vous - , . « ￼ que qui et el al no să nu fichier ouvert guarde dosarul"
)


@given(
    st.sampled_from(["fr", "es", "ro", "pt"]),
    st.lists(st.sampled_from(WORDS.split()) | st.text(min_size=1, max_size=4), min_size=1, max_size=8),
    st.sampled_from(["page", "se connecter", "actif", "conectarse", "a alege", "en ligne", "-", "X"])
    | st.text(min_size=1, max_size=6),
    st.booleans(),
    st.data(),
)
def test_edits_stay_in_the_text_and_never_overlap(code, words, term, native, data):
    text, language = " ".join(words), language_of(code)
    start = data.draw(st.integers(0, len(text) - 1))
    span = (start, data.draw(st.integers(start + 1, len(text))))
    term = term.strip() or "x"
    language.genders.noun_of(term)
    ways = [(one.term, *one.others) for one in language.fit(Slot(text, span, term, native))]
    for edits in ways + [way for address in language.addresses(text) for way in address.converted]:
        bounds = [0, *(place for span, _ in sorted(edits) for place in span), len(text)]
        assert bounds == sorted(bounds)
