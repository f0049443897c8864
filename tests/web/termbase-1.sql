-- A termbase of schema 1, as the workbench wrote it for samples/hr. Its secrets and paths are replaced.
BEGIN TRANSACTION;
CREATE TABLE annotators (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, name TEXT NOT NULL, secret TEXT NOT NULL UNIQUE,
    UNIQUE (study, name)
);
INSERT INTO "annotators" VALUES(1,1,'Prvi','first-link');
INSERT INTO "annotators" VALUES(2,1,'Drugi','second-link');
CREATE TABLE changes (id INTEGER PRIMARY KEY, token TEXT UNIQUE, time TEXT DEFAULT CURRENT_TIMESTAMP, undone INTEGER);
INSERT INTO "changes" VALUES(1,'32f907e408e9bd0b','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(2,'e538721016711ef6','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(3,'e61bea7725c388ed','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(4,'c01845803da73552','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(5,'7cbb1d2944150b77','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(6,'ed08bce6908a894c','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(7,'undone','2027-01-02 11:11:28',8);
INSERT INTO "changes" VALUES(8,NULL,'2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(9,'earlier','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(10,'later','2027-01-02 11:11:28',NULL);
INSERT INTO "changes" VALUES(11,'imported','2027-01-02 11:11:28',NULL);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, made INTEGER NOT NULL REFERENCES changes, ended INTEGER REFERENCES changes,
    touched INTEGER NOT NULL, term TEXT NOT NULL, label TEXT, definition TEXT, note TEXT, example TEXT, freq INTEGER
);
INSERT INTO "entries" VALUES(1,1,2,2,'ugovor o radu','term',NULL,NULL,NULL,5);
INSERT INTO "entries" VALUES(2,2,NULL,2,'ugovor o radu','term','Ugovor kojim se zasniva radni odnos.','Prvi redak
Drugi redak','Radni odnos zasniva se ugovorom o radu.',5);
INSERT INTO "entries" VALUES(3,3,NULL,3,'pisani oblik','none',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(4,4,NULL,4,'osnovna plaća','frequent',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(5,5,NULL,5,'Kolektivni ugovor','yes',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(6,6,NULL,6,'mjesto rada',NULL,NULL,'Provjeriti',NULL,2);
INSERT INTO "entries" VALUES(7,7,8,8,'prekovremeni rad','none',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(8,9,10,10,'prekovremeni rad','phrase',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(9,10,NULL,10,'prekovremeni rad','term',NULL,NULL,NULL,2);
INSERT INTO "entries" VALUES(10,11,NULL,11,'zaštita na radu','yes','Mjere protiv ozljeda.',NULL,NULL,0);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, term TEXT NOT NULL, examples TEXT NOT NULL
);
INSERT INTO "items" VALUES(1,1,'Europska komisija','["Prema izvje\u0161\u0107u Europske komisije, ljudska prava bolje su za\u0161ti\u0107ena nego prije, ali sloboda medija i dalje je ugro\u017eena.", "Europska unija od kandidata tra\u017ei vladavinu prava, slobodu medija i za\u0161titu ljudskih prava, a Europska komisija svake jeseni ocjenjuje njihov napredak."]');
INSERT INTO "items" VALUES(2,1,'zdravstveno osiguranje','["Rad na crno ne ulazi u radni sta\u017e i ne donosi zdravstveno osiguranje.", "Zato inspekcija ka\u017enjava rad na crno, a radnik bez zdravstvenog osiguranja mo\u017ee tu\u017eiti poslodavca."]');
INSERT INTO "items" VALUES(3,1,'otkazni rok','["Kad radni odnos prestaje otkazom, te\u010de otkazni rok.", "Duljina otkaznog roka ovisi o radnom sta\u017eu."]');
INSERT INTO "items" VALUES(4,1,'radni staž','["Rad na crno ne ulazi u radni sta\u017e i ne donosi zdravstveno osiguranje.", "Duljina otkaznog roka ovisi o radnom sta\u017eu."]');
INSERT INTO "items" VALUES(5,1,'rad na crno','["Rad na crno ne ulazi u radni sta\u017e i ne donosi zdravstveno osiguranje.", "Zato inspekcija ka\u017enjava rad na crno, a radnik bez zdravstvenog osiguranja mo\u017ee tu\u017eiti poslodavca."]');
INSERT INTO "items" VALUES(6,1,'puno radno vrijeme','["Puno radno vrijeme traje \u010detrdeset sati tjedno.", "Sve \u0161to prelazi puno radno vrijeme smatra se prekovremenim radom, a za prekovremeni rad pla\u0107a se dodatak."]');
INSERT INTO "items" VALUES(7,1,'ministar vanjskih poslova','["Ministar vanjskih poslova otputovao je u Bruxelles na sastanak o pro\u0161irenju Europske unije.", "Ondje se ministri vanjskih poslova okupljaju svakog mjeseca."]');
INSERT INTO "items" VALUES(8,1,'ugovor o radu','["Radni odnos zasniva se ugovorom o radu.", "Ugovor o radu sklapa se u pisanom obliku, a u njemu se navode mjesto rada, radno vrijeme i osnovna pla\u0107a."]');
CREATE TABLE labels (
    annotator INTEGER REFERENCES annotators, item INTEGER REFERENCES items, label TEXT, PRIMARY KEY (annotator, item)
) WITHOUT ROWID;
INSERT INTO "labels" VALUES(1,1,'term');
INSERT INTO "labels" VALUES(1,2,'none');
INSERT INTO "labels" VALUES(1,3,'term');
INSERT INTO "labels" VALUES(1,4,'none');
INSERT INTO "labels" VALUES(1,5,'term');
INSERT INTO "labels" VALUES(1,6,'none');
INSERT INTO "labels" VALUES(2,1,'term');
INSERT INTO "labels" VALUES(2,2,'none');
INSERT INTO "labels" VALUES(2,3,'term');
INSERT INTO "labels" VALUES(2,4,'none');
INSERT INTO "labels" VALUES(2,5,'term');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('id','"1f334779"');
INSERT INTO "settings" VALUES('port','8642');
INSERT INTO "settings" VALUES('link','"http://127.0.0.1:8642/?key=1f334779.old-secret"');
INSERT INTO "settings" VALUES('sources','["../hr"]');
INSERT INTO "settings" VALUES('reading','{"lang": "hr"}');
INSERT INTO "settings" VALUES('rows','{}');
INSERT INTO "settings" VALUES('indexed','{"stamp": "706e7f8bc7bcab365e4adf845c8f416a", "notes": [], "prefixes": ["/terms/hr-project/.workbench/documents/", "/terms/hr-project/.workbench/", "/terms/hr-project/", "/terms/"]}');
INSERT INTO "settings" VALUES('lang','"hr"');
CREATE TABLE studies (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, settings TEXT NOT NULL);
INSERT INTO "studies" VALUES(1,'Pokus','{}');
CREATE TABLE variants (entry INTEGER NOT NULL REFERENCES entries, folded TEXT NOT NULL, spelling TEXT NOT NULL);
INSERT INTO "variants" VALUES(1,'ugovor o radu','ugovor o radu');
INSERT INTO "variants" VALUES(1,'ugovora o radu','ugovora o radu');
INSERT INTO "variants" VALUES(1,'ugovorom o radu','ugovorom o radu');
INSERT INTO "variants" VALUES(1,'ugovoru o radu','ugovoru o radu');
INSERT INTO "variants" VALUES(2,'ugovor o radu','ugovor o radu');
INSERT INTO "variants" VALUES(2,'ugovora o radu','ugovora o radu');
INSERT INTO "variants" VALUES(2,'ugovorom o radu','ugovorom o radu');
INSERT INTO "variants" VALUES(2,'ugovoru o radu','ugovoru o radu');
INSERT INTO "variants" VALUES(3,'pisanom obliku','pisanom obliku');
INSERT INTO "variants" VALUES(3,'pisani oblik','pisani oblik');
INSERT INTO "variants" VALUES(4,'osnovna plaća','osnovna plaća');
INSERT INTO "variants" VALUES(4,'osnovnu plaću','osnovnu plaću');
INSERT INTO "variants" VALUES(5,'kolektivni ugovor','kolektivni ugovor');
INSERT INTO "variants" VALUES(5,'kolektivnim ugovorom','kolektivnim ugovorom');
INSERT INTO "variants" VALUES(6,'mjesto rada','mjesto rada');
INSERT INTO "variants" VALUES(7,'prekovremeni rad','prekovremeni rad');
INSERT INTO "variants" VALUES(7,'prekovremenim radom','prekovremenim radom');
INSERT INTO "variants" VALUES(8,'prekovremeni rad','prekovremeni rad');
INSERT INTO "variants" VALUES(8,'prekovremenim radom','prekovremenim radom');
INSERT INTO "variants" VALUES(9,'prekovremeni rad','prekovremeni rad');
INSERT INTO "variants" VALUES(9,'prekovremenim radom','prekovremenim radom');
INSERT INTO "variants" VALUES(10,'zaštita na radu','zaštita na radu');
CREATE INDEX entries_made ON entries (made);
CREATE INDEX entries_ended ON entries (ended) WHERE ended IS NOT NULL;
CREATE INDEX entries_touched ON entries (touched);
CREATE INDEX variants_entry ON variants (entry);
CREATE INDEX variants_folded ON variants (folded);
CREATE INDEX items_study ON items (study);
COMMIT;
PRAGMA application_id = 1265593455;
PRAGMA user_version = 1;
