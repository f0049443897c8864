// The library's commonest messages in Croatian.
//
// A key is how a cause begins, with {} for what varies. Its text takes the place of the message from there on, with
// $1 and $2 filled in. The first key that fits is taken, and a test checks that the library still has its words.

export default {
  // Documents
  "this format cannot be read": "taj se format ne može čitati; spremite datoteku kao DOCX, PDF ili običan tekst",
  "{} files cannot be read": "datoteke $1 ne mogu se čitati; spremite je kao DOCX, PDF ili običan tekst",
  "passed over files in formats that cannot be read ({})":
    "Preskočene su datoteke u formatima koji se ne mogu čitati ($1); spremite ih kao DOCX ili PDF",
  "passed over {} of no text type ({})": "Preskočene su datoteke koje nisu tekstne ($2). Za tablice zadajte „Stupac s tekstom”.",
  "holds no documents": "nema dokumenata koji se mogu čitati; za tablice zadajte „Stupac s tekstom”",
  "is no name of a document": "to ne može biti ime dokumenta; preimenujte datoteku",
  "did not arrive whole": "datoteka nije stigla cijela; dodajte je ponovno",
  "this project reads a stored index": "ovaj projekt čita spremljeni indeks, pa ne prima nove dokumente",
  "has no text, so it may be a scan": "nema teksta, pa je to možda sken; najprije provedite OCR",
  "{} of {} pages have no text": "stranica bez teksta: $1 od $2; ako su skenirane, provedite OCR",
  "its fonts do not say which letters they draw": "iz fontova se ne mogu razabrati slova; najprije provedite OCR",
  "locked with a password, or in the old Word format":
    "datoteka je zaštićena lozinkom ili je u starom Wordovu formatu; spremite je kao običan DOCX",
  "damaged, locked with a password, or not a workbook":
    "datoteka je oštećena, zaštićena lozinkom ili nije radna knjiga; ponovno je spremite kao XLSX",
  "locked with a password": "datoteka je zaštićena lozinkom; spremite kopiju bez nje",
  "locked by copy protection": "datoteka je zaštićena od kopiranja; nabavite kopiju bez zaštite",
  "a workbook or slides, not a Word document": "to je radna knjiga ili prezentacija, a ne Wordov dokument",
  "damaged, or not a PDF": "datoteka je oštećena ili nije PDF; nabavite ispravnu kopiju",
  "damaged, or not what its name says": "datoteka je oštećena ili nije ono što joj ime kaže; nabavite ispravnu kopiju",
  "damaged, as its part {} is missing": "datoteka je oštećena jer joj nedostaje dio $1; nabavite ispravnu kopiju",
  "damaged or unsafe XML": "XML je oštećen ili nesiguran; popravite ga ili nabavite ispravnu kopiju",
  "binary data, not text": "datoteka nije tekstna; spremite je kao tekst u kodiranju UTF-8",
  "not valid {}": "datoteka ima neispravne znakove; spremite je u kodiranju UTF-8",
  "the language is unclear": "Jezik nije prepoznat, pa se oblici ne okupljaju; odaberite „Jezik dokumenata”",

  // Lists of terms
  "no 'term' column, only {};": "nema stupca s nazivima, nego samo $1; tom stupcu dajte naslov „naziv”",
  "no {} column, only {};": "nema stupca $1, nego samo $2",
  "holds {} terms; give a list of 1 to ": "broj naziva ($1) nije dopušten; popis ih može imati od 1 do 200.000",
  "its 'label' column is empty": "stupac s odlukama je prazan; ispunite ga ili ga izbrišite da se uvezu svi nazivi",
  "the column {} seems to hold labels": "čini se da su u stupcu $1 odluke; dajte mu naslov „odluka” ili ga izbrišite",
  "the label {} is not known":
    "oznaka $1 nije poznata; rabite 1 i 0, yes i no ili idiom, name, term, phrase, frequent i none. " +
    "Ako drugi stupac ne sadržava odluke, dodajte redak s naslovima, npr. „naziv” i „definicija”.",
  "is labelled {}, but {} in row {};": "ima oznaku $1, a u retku $3 oznaku $2; izbrišite jedan od tih redaka",
  "has more cells than": "ima više ćelija nego što je stupaca; svakom stupcu dajte naslov",
  "has several cells ({}), and no header": "ima više ćelija ($1); dodajte redak s naslovima, npr. „naziv” i „definicija”",
  "a {} file is no table": "datoteka $1 nije tablica; spremite je kao XLSX, CSV ili običan tekst",
  "XML, but not TBX": "to je XML, ali nije TBX; izvezite nazive kao TBX, XLSX ili CSV",
  "has terms in {}, but none in {};": "ima nazive na jezicima $1, ali ne i na jeziku projekta ($2)",

  // Settings and the review
  "n: got {}; give one length or a rising range": "„Najmanje riječi” ne smije biti veće od „Najviše riječi”",
  "pattern {}, character {}: ":
    "Obrazac $1 nije ispravan kod $2. znaka; oznake odvojite razmacima, npr. A+ N",
  "term: has no letter or digit": "Naziv nema nijednoga slova ni znamenke; upišite riječ ili izraz",
  "was changed since, so this cannot be undone": "poslije je izmijenjeno, pa se ovo ne može poništiti",
  "{}; check that the disk has room and that no other program holds the file":
    "spremanje nije uspjelo ($1); provjerite ima li mjesta na disku i drži li datoteku drugi program",
  "cannot be written ({})": "zapisivanje nije uspjelo ($1); provjerite ima li mjesta na disku",

  // Studies
  "name: {} is empty or taken": "Ime $1 prazno je ili zauzeto; dajte istraživanju drugo ime",
  "annotators: give 1 to {} different names": "Upišite od 1 do $1 različitih imena; nijedno ne smije biti „term”",
  "the list has no rows to draw from": "Popis je prazan; dodajte dokumente ili snizite najmanju čestotu",
  "no one has labelled an item yet": "Još nitko ništa nije označio; pošaljite označivačima poveznice",
  "a measure is being evolved": "Evolucija je u tijeku; pričekajte ili je zaustavite",
  "too few labels to give each of {} folds both kinds":
    "premalo je oznaka da bi svaki od $1 dijelova imao i pozitivnih i negativnih; označite još stavki",
  "no negatives of the same length as the positives": "nema negativnih stavki iste duljine kao pozitivne; označite ih još",
  "no positives among the listed rows": "na sadašnjem popisu nema nijedne pozitivne stavke; provjerite dokumente",
};
