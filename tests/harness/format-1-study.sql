BEGIN TRANSACTION;
CREATE TABLE decisions (
    suite INTEGER, position INTEGER, repeat INTEGER, strategy INTEGER, budget TEXT,
    move TEXT, regret REAL, error REAL, cumulative REAL, pulls REAL, seconds REAL,
    best REAL, second REAL, third REAL,
    PRIMARY KEY (suite, position, repeat, strategy, budget)) WITHOUT ROWID;
INSERT INTO "decisions" VALUES(0,0,0,0,'8','2',1.0,1.0,7.0,8.0,2.05310000001013293058e-05,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,0,0,1,'8','2',1.0,1.0,7.0,8.0,1.83870000001196132188e-05,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,1,0,0,'8','1',1.0,1.0,7.0,8.0,4.90699999988741808465e-06,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,1,0,1,'8','5',1.0,1.0,7.0,8.0,1.43409999999732917785e-05,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,2,0,0,'8','2',1.0,1.0,7.0,8.0,1.35300000001503661906e-05,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,2,0,1,'8','5',1.0,1.0,7.0,8.0,6.54999999993854942204e-06,1.0,7.0,0.0);
INSERT INTO "decisions" VALUES(0,3,0,0,'8','2',1.0,1.0,6.0,8.0,4.76799999993282597188e-06,2.0,6.0,0.0);
INSERT INTO "decisions" VALUES(0,3,0,1,'8','2',1.0,1.0,6.0,8.0,4.92699999998791327016e-06,2.0,6.0,0.0);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO "notes" VALUES('kind','"study"');
INSERT INTO "notes" VALUES('name','"Regret study"');
INSERT INTO "notes" VALUES('strategies','{"uct:c=1/most-visited": "uct", "ucb:alpha=2/eba": "ucb/eba"}');
INSERT INTO "notes" VALUES('suites','{"connect4": {"game": "connect4", "oracle": "exact, by the BitBully solver: win 1, draw \u00bd, loss 0", "approximate": false, "all_equal": 1399, "repeated": 0, "unvalued": {}, "means": null, "baseline": null, "search": "playout evaluator, proving off"}}');
INSERT INTO "notes" VALUES('parameters','{"uct:c=1/most-visited": {"rule": "uct", "by": "most-visited", "c": 1.0}, "ucb:alpha=2/eba": {"rule": "ucb", "by": "eba", "alpha": 2.0}}');
CREATE TABLE openings (pair INTEGER PRIMARY KEY, text TEXT, identity TEXT UNIQUE);
CREATE TABLE pairs (
    pair INTEGER, a TEXT, b TEXT, points INTEGER, wins INTEGER, losses INTEGER,
    a_forfeits INTEGER, b_forfeits INTEGER, digest TEXT, games TEXT,
    UNIQUE (a, b, pair));
CREATE TABLE pins (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO "pins" VALUES('kind of run','"study"');
INSERT INTO "pins" VALUES('seed','0');
INSERT INTO "pins" VALUES('version of the search','"b5c654e093562e2f"');
INSERT INTO "pins" VALUES('rule uct','"mcts_purex.bandit.allocations"');
INSERT INTO "pins" VALUES('rule most-visited','"mcts_purex.bandit.recommendations"');
INSERT INTO "pins" VALUES('rule ucb','"mcts_purex.bandit.allocations"');
INSERT INTO "pins" VALUES('rule eba','"mcts_purex.bandit.recommendations"');
INSERT INTO "pins" VALUES('game for connect4','"connect4"');
INSERT INTO "pins" VALUES('positions file for connect4','"087a828e6935d838"');
INSERT INTO "pins" VALUES('oracle for connect4','"exact, by the BitBully solver: win 1, draw \u00bd, loss 0"');
INSERT INTO "pins" VALUES('evaluator for connect4','"playout"');
INSERT INTO "pins" VALUES('set of tunables for connect4','{"conversion": 0.0, "expansion": 1.0, "exploration": 0.5, "focus": 0.0, "growth": 0.0, "lookahead": 1.0, "minimax": 0.0, "quiescence": 6.0, "rave": 0.0, "rave_prior": 10.0, "root_temperature": 1.0, "sharpness": 1.0, "temperature": 1.0, "urgency": 0.0}');
INSERT INTO "pins" VALUES('hash for connect4','64');
INSERT INTO "pins" VALUES('proving switch for connect4','false');
CREATE TABLE positions (
    suite INTEGER, position INTEGER, text TEXT, source TEXT, move_values TEXT,
    PRIMARY KEY (suite, position));
INSERT INTO "positions" VALUES(0,0,'6425146766514612','game 6','{"5": 1.0, "1": 0.0, "2": 0.0, "4": 0.0, "6": 0.0, "7": 0.0, "3": 0.0}');
INSERT INTO "positions" VALUES(0,1,'2425663433433227515554','game 7','{"4": 1.0, "1": 0.0, "5": 0.0, "2": 0.0, "3": 0.0, "7": 0.0, "6": 0.0}');
INSERT INTO "positions" VALUES(0,2,'34417112132','game 10','{"4": 1.0, "3": 0.0, "7": 0.0, "2": 0.0, "1": 0.0, "6": 0.0, "5": 0.0}');
INSERT INTO "positions" VALUES(0,3,'271653527677147','game 17','{"5": 1.0, "6": 1.0, "2": 0.0, "3": 0.0, "1": 0.0, "7": 0.0, "4": 0.0}');
CREATE TABLE sittings (started TEXT, version TEXT, hardware TEXT, settings TEXT);
INSERT INTO "sittings" VALUES('2027-01-04T12:41:27+00:00','0.1.0','AMD EPYC, 1 cores, Linux-7.3.0-fc-v793-x86_64-with-glibc2.36','{"title":null,"game":"connect4","positions":null,"count":4,"oracle":{"kind":null,"path":"","effort":null},"evaluator":null,"tunables":{},"hash":64,"proving":false,"means":null,"trials":10000,"strategies":["uct","ucb/eba"],"budgets":[8],"repeats":1,"baseline":null,"name":"Regret study","seed":0,"plugins":[],"suites":[]}');
COMMIT;
PRAGMA user_version = 1;
