BEGIN TRANSACTION;
CREATE TABLE decisions (
    suite INTEGER, position INTEGER, repeat INTEGER, strategy INTEGER, budget TEXT,
    move TEXT, regret REAL, error REAL, cumulative REAL, pulls REAL, seconds REAL,
    best REAL, second REAL, third REAL,
    PRIMARY KEY (suite, position, repeat, strategy, budget)) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO "notes" VALUES('kind','"tournament"');
INSERT INTO "notes" VALUES('name','"Tournament"');
INSERT INTO "notes" VALUES('game','"chess"');
INSERT INTO "notes" VALUES('players','{"uct": {"identity": "uct", "family": "uct/most-visited", "alpha": null, "budget": 8, "tc": null}, "ucb/eba": {"identity": "ucb/eba", "family": "ucb/eba", "alpha": 2.0, "budget": 8, "tc": null}}');
INSERT INTO "notes" VALUES('pairings','[["uct", "ucb/eba"]]');
INSERT INTO "notes" VALUES('sprt','{"elo0": 0, "elo1": 5, "alpha": 0.05, "beta": 0.05, "model": "normalised"}');
INSERT INTO "notes" VALUES('openings drawn','2');
CREATE TABLE openings (pair INTEGER PRIMARY KEY, text TEXT, identity TEXT UNIQUE);
INSERT INTO "openings" VALUES(0,'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c6 e4e5 d7d6 g1e2 b7b5 f2f4 d6e5','8f6f5c9612824d57');
INSERT INTO "openings" VALUES(1,'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c5 d2d4 d7d5 e4d5 d8d5 h2h3 c5d4','15b30c23c583feec');
CREATE TABLE pairs (
    pair INTEGER, a TEXT, b TEXT, points INTEGER, wins INTEGER, losses INTEGER,
    a_forfeits INTEGER, b_forfeits INTEGER, digest TEXT, games TEXT,
    UNIQUE (a, b, pair));
INSERT INTO "pairs" VALUES(0,'uct','ucb/eba',2,0,0,0,0,'456d6d539f0d681f','[{"opening":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c6 e4e5 d7d6 g1e2 b7b5 f2f4 d6e5","colour":0,"moves":["f4e5","b8d7","d2d4","g8h6","c1h6","d8a5"],"scores":[[45,null],[-23,null],[50,null],[-110,null],[63,null],[-328,null]],"milliseconds":[0,0,0,0,0,0],"reward":0.5,"reason":"move limit","termination":"adjudication"},{"opening":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c6 e4e5 d7d6 g1e2 b7b5 f2f4 d6e5","colour":0,"moves":["a2a4","e5f4","b1c3","b5b4","d2d4","b4c3"],"scores":[[-91,null],[88,null],[-164,null],[243,null],[-353,null],[383,null]],"milliseconds":[0,0,0,0,0,0],"reward":0.5,"reason":"move limit","termination":"adjudication"}]');
INSERT INTO "pairs" VALUES(1,'uct','ucb/eba',2,0,0,0,0,'3b6191ffc434fe68','[{"opening":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c5 d2d4 d7d5 e4d5 d8d5 h2h3 c5d4","colour":0,"moves":["g1f3","d5d6","f3d4","g8f6","d4b5","d6d5"],"scores":[[-62,null],[-44,null],[57,null],[-82,null],[26,null],[-177,null]],"milliseconds":[3,0,0,0,0,3],"reward":0.5,"reason":"move limit","termination":"adjudication"},{"opening":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves e2e4 c7c5 d2d4 d7d5 e4d5 d8d5 h2h3 c5d4","colour":0,"moves":["b1c3","d5d8","f1c4","d4c3","c1g5","d8d1"],"scores":[[-75,null],[87,null],[-242,null],[-107,null],[-377,null],[372,null]],"milliseconds":[0,0,7,0,0,0],"reward":0.5,"reason":"move limit","termination":"adjudication"}]');
CREATE TABLE pins (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO "pins" VALUES('kind of run','"tournament"');
INSERT INTO "pins" VALUES('seed','0');
INSERT INTO "pins" VALUES('version of the search','"b5c654e093562e2f"');
INSERT INTO "pins" VALUES('game','"chess"');
INSERT INTO "pins" VALUES('openings file','"generated"');
INSERT INTO "pins" VALUES('margin','0.0');
INSERT INTO "pins" VALUES('adjudication','{"draw": null, "max_moves": 3, "resign": null, "tablebases": null}');
INSERT INTO "pins" VALUES('SPRT','{"alpha": 0.05, "beta": 0.05, "elo0": 0, "elo1": 5, "model": "normalised"}');
INSERT INTO "pins" VALUES('engine uct','{"budget": 8, "code": ["mcts_purex.bandit.allocations", "mcts_purex.bandit.recommendations"], "files": [], "name": "uct", "strategy": "uct:c=1/most-visited"}');
INSERT INTO "pins" VALUES('engine ucb/eba','{"budget": 8, "code": ["mcts_purex.bandit.allocations", "mcts_purex.bandit.recommendations"], "files": [], "name": "ucb/eba", "strategy": "ucb:alpha=2/eba"}');
CREATE TABLE positions (
    suite INTEGER, position INTEGER, text TEXT, source TEXT, move_values TEXT,
    PRIMARY KEY (suite, position));
CREATE TABLE sittings (started TEXT, version TEXT, hardware TEXT, settings TEXT);
INSERT INTO "sittings" VALUES('2027-01-04T12:41:44+00:00','0.1.0','AMD EPYC, 1 cores, Linux-7.3.0-fc-v793-x86_64-with-glibc2.36','{"budget":8,"tc":null,"name":"Tournament","game":"chess","engines":["uct","ucb/eba"],"format":"round-robin","games":4,"openings":null,"sprt":{"elo0":0.0,"elo1":5.0,"alpha":0.05,"beta":0.05,"model":"normalised"},"adjudication":{"resign":null,"draw":null,"max_moves":3,"tablebases":null},"margin":0.0,"seed":0,"plugins":[]}');
COMMIT;
PRAGMA user_version = 1;
