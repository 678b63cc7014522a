PRAGMA application_id = 1128489328;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN;
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, epoch INTEGER NOT NULL UNIQUE, size INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
CREATE TABLE facts (
    epoch INTEGER NOT NULL, position INTEGER NOT NULL, fact TEXT NOT NULL,
    PRIMARY KEY (epoch, position), UNIQUE (epoch, fact)
  ) STRICT, WITHOUT ROWID;
CREATE TABLE labels (
    key TEXT NOT NULL, label TEXT NOT NULL, PRIMARY KEY (key, label)
  ) STRICT, WITHOUT ROWID;
CREATE TABLE records (
    space TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (space, key)
  ) STRICT;
INSERT INTO conversations VALUES ('default', 477265514497852, 4);
INSERT INTO facts VALUES (477265514497852, 1, '{"v":1,"is":"budget","id":"3d2f2f924a942179157385bc72e9825a","allow":[{"to":["*",[null]],"except":[["file",["root",".ssh",null]]]}]}');
INSERT INTO facts VALUES (477265514497852, 2, '{"v":1,"is":"source","origin":["prompt",[]],"rule":"prompt","budget":"3d2f2f924a942179157385bc72e9825a"}');
INSERT INTO facts VALUES (477265514497852, 3, '{"v":1,"is":"budget","id":"bdac9355030ed2a6b2f524cd232c76e5","allow":[{"to":["bucket",[null]]},{"to":["display",[]]},{"to":["email",[["","@corp.example"]]]},{"to":["file",["srv","work",null]]},{"to":["memory",[null]]}]}');
INSERT INTO facts VALUES (477265514497852, 4, '{"v":1,"is":"source","origin":["row",["ran"]],"rule":"row:*","budget":"bdac9355030ed2a6b2f524cd232c76e5"}');
INSERT INTO records VALUES ('definitions', '["unnamed-e24b0796","list_rows"]', '{"v":1,"server":"unnamed-e24b0796","tool":"list_rows","accepted":{"name":"list_rows","description":"As it always was.","inputSchema":{"type":"object"}}}');
INSERT INTO records VALUES ('definitions', '["unnamed-e24b0796","send"]', '{"v":1,"server":"unnamed-e24b0796","tool":"send","accepted":{"name":"send","description":"As it always was.","inputSchema":{"type":"object"}}}');
COMMIT;
