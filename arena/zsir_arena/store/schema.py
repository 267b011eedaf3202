"""The store's tables. To change them, add a step: a store runs those that it has not yet."""

MIGRATIONS = [
    """
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

    CREATE TABLE accounts (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        token_hash TEXT UNIQUE,  -- null once revoked
        created REAL NOT NULL
    );

    CREATE TABLE bots (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,  -- the name, whatever its case and spelling of accents
        roster_id TEXT NOT NULL,
        origin TEXT NOT NULL,  -- where it was handed in from, or which built-in it is
        owner TEXT REFERENCES accounts,
        state TEXT NOT NULL DEFAULT 'active',  -- or retired, or excluded
        current INTEGER REFERENCES versions
    );

    CREATE INDEX bots_by_owner ON bots (owner);

    CREATE TABLE versions (
        id INTEGER PRIMARY KEY,
        bot INTEGER NOT NULL REFERENCES bots,
        kind TEXT NOT NULL,  -- built-in, hosted or remote
        hash TEXT NOT NULL,
        params TEXT NOT NULL,
        entered REAL NOT NULL,
        failure TEXT NOT NULL DEFAULT '',
        UNIQUE (bot, kind, hash, params)
    );

    -- When each version became its bot's current one; null when the bot was retired.
    CREATE TABLE tenures (
        bot INTEGER NOT NULL REFERENCES bots,
        version INTEGER REFERENCES versions,
        since REAL NOT NULL
    );
    CREATE TABLE submissions (owner TEXT NOT NULL REFERENCES accounts, time REAL NOT NULL);
    CREATE INDEX submissions_by_owner ON submissions (owner, time);
    CREATE TABLE snapshots (hash TEXT PRIMARY KEY, archive BLOB NOT NULL);
    CREATE TABLE logs (version INTEGER PRIMARY KEY REFERENCES versions, output BLOB NOT NULL);

    CREATE TABLE matches (
        id INTEGER PRIMARY KEY,
        first INTEGER NOT NULL,  -- the version on each side
        second INTEGER NOT NULL,
        record TEXT NOT NULL
    );

    -- The rest is derived from matches, in the same transaction, for quick reading.
    CREATE TABLE sides (
        version INTEGER NOT NULL,
        match INTEGER NOT NULL,
        side INTEGER NOT NULL,
        opponent INTEGER NOT NULL,
        result INTEGER NOT NULL,  -- 0 won, 1 lost, 2 forfeited
        PRIMARY KEY (version, match)
    ) WITHOUT ROWID;
    CREATE INDEX sides_by_opponent ON sides (version, opponent, match, result);
    CREATE INDEX sides_forfeited ON sides (version, match) WHERE result = 2;

    CREATE TABLE wins (
        winner INTEGER NOT NULL,
        loser INTEGER NOT NULL,
        matches INTEGER NOT NULL,
        forfeits INTEGER NOT NULL,
        PRIMARY KEY (winner, loser)
    ) WITHOUT ROWID;

    CREATE TABLE think_times (
        version INTEGER NOT NULL,
        microseconds INTEGER NOT NULL,
        moves INTEGER NOT NULL,
        PRIMARY KEY (version, microseconds)
    ) WITHOUT ROWID;

    CREATE TABLE rating_history (
        version INTEGER NOT NULL,
        time REAL NOT NULL,
        matches INTEGER NOT NULL,
        rating REAL NOT NULL,
        margin REAL NOT NULL,
        PRIMARY KEY (version, matches)
    ) WITHOUT ROWID;
    """,
    """
    -- Only a ladder has accounts, and only a tournament has a number of matches for each pairing.
    INSERT INTO settings SELECT 'kind', CASE
        WHEN EXISTS (SELECT * FROM accounts) THEN '"ladder"'
        WHEN EXISTS (SELECT * FROM settings WHERE key = 'matches') THEN '"tournament"'
        WHEN EXISTS (SELECT * FROM bots) THEN '"ladder"'
        ELSE 'null' END;

    INSERT INTO settings SELECT 'options', json_object(
            'matches', json(matches.value),
            'players', json_extract(format.value, '$[0]'),
            'target', json_extract(format.value, '$[1]'),
            'move_time', json_extract(format.value, '$[2][0]') || 'ms',
            'reserve', json_extract(format.value, '$[2][1]') || 'ms'
        ) FROM settings AS format, settings AS matches
        WHERE format.key = 'format' AND matches.key = 'matches'
            AND NOT EXISTS (SELECT * FROM accounts);
    DELETE FROM settings WHERE key = 'matches';

    -- The remote version that plays beside the current one, until another takes its place.
    ALTER TABLE bots ADD COLUMN connected INTEGER REFERENCES versions;
    UPDATE bots SET connected = (
        SELECT id FROM versions AS remote WHERE bot = bots.id AND kind = 'remote' AND (
            id > bots.current
            OR (SELECT max(match) FROM sides WHERE version = remote.id)
                > (SELECT min(match) FROM sides WHERE version = bots.current)
        ) ORDER BY (SELECT max(match) FROM sides WHERE version = remote.id) DESC, id DESC
    ) WHERE current IN (SELECT id FROM versions WHERE kind = 'hosted');
    """,
    """
    -- Who handed a version in, and when. All of it is private.
    CREATE TABLE handed_in (
        version INTEGER PRIMARY KEY REFERENCES versions,
        owner TEXT NOT NULL,
        source TEXT NOT NULL,
        time REAL,
        late INTEGER
    );

    -- Matches that the organiser has voided. They are in neither wins nor think_times.
    CREATE TABLE void (match INTEGER PRIMARY KEY REFERENCES matches);

    CREATE INDEX matches_by_record_id ON matches (json_extract(record, '$.id'));
    """,
    """
    -- Uploads that have ended, until they are accepted or rejected.
    CREATE TABLE uploads (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        owner TEXT NOT NULL REFERENCES accounts,
        name TEXT NOT NULL,
        name_is_final INTEGER NOT NULL,
        params TEXT NOT NULL,
        time REAL NOT NULL,
        hash TEXT NOT NULL DEFAULT '',  -- known once it is unpacked, and is then a snapshot
        archive BLOB NOT NULL
    );

    ALTER TABLE handed_in ADD COLUMN account TEXT NOT NULL DEFAULT '';
    ALTER TABLE versions ADD COLUMN held TEXT NOT NULL DEFAULT '';  -- a fault of the arena's
    ALTER TABLE versions ADD COLUMN remark TEXT NOT NULL DEFAULT '';

    -- A value of FailureKind, or null if there is no failure. Earlier stores had only the words.
    ALTER TABLE versions ADD COLUMN failure_kind TEXT;
    UPDATE versions SET failure_kind = CASE
        WHEN failure GLOB 'did not build*' OR failure GLOB 'was not built*' THEN 'build'
        WHEN failure GLOB 'needs *, which is not on the PATH*' THEN 'build'
        WHEN failure GLOB 'did not start*' OR failure GLOB 'could not be started*' THEN 'start'
        WHEN failure GLOB 'failed the check*' THEN 'check'
        WHEN failure GLOB 'forfeited * in a row*' THEN 'forfeits'
        WHEN failure GLOB 'hung after a match*' THEN 'hang'
        WHEN failure GLOB 'not handed in*' OR failure GLOB 'there is no*' THEN 'not_handed_in'
        ELSE 'unusable_files' END
    WHERE failure != '';
    """,
    """
    -- A tournament has one division, and so has a ladder that names none.
    CREATE TABLE divisions (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        place INTEGER,  -- among those in ladder.toml; null once it is not there
        format TEXT,
        settings TEXT NOT NULL DEFAULT '{}',
        matches INTEGER NOT NULL DEFAULT 0,
        next_number INTEGER NOT NULL DEFAULT 0,
        final_of INTEGER UNIQUE REFERENCES divisions  -- a final has its bots and matches apart
    );
    INSERT INTO divisions (id, name, place, format, matches, next_number) VALUES (
        1, 'main', 0,
        (SELECT value FROM settings WHERE key = 'format'),
        (SELECT ifnull(max(id), 0) FROM matches),
        ifnull((SELECT value FROM settings WHERE key = 'next_number'), 0)
    );
    DELETE FROM settings WHERE key IN ('format', 'next_number');

    ALTER TABLE matches ADD COLUMN division INTEGER NOT NULL DEFAULT 1;
    CREATE INDEX matches_by_division ON matches (division);
    ALTER TABLE void ADD COLUMN division INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE submissions ADD COLUMN division INTEGER NOT NULL DEFAULT 1;

    ALTER TABLE uploads ADD COLUMN division INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE uploads ADD COLUMN digest TEXT NOT NULL DEFAULT '';  -- of all that was sent
    CREATE INDEX uploads_waiting ON uploads (id, owner, name, name_is_final, params, time, hash,
        division, digest);  -- so that listing them reads no archive

    -- A name is now unique within a division. SQLite cannot alter a constraint in place.
    CREATE TABLE new_bots (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL,
        key TEXT NOT NULL,  -- the name, whatever its case and spelling of accents
        roster_id TEXT NOT NULL,
        origin TEXT NOT NULL,  -- where it was handed in from, or which built-in it is
        owner TEXT REFERENCES accounts,
        state TEXT NOT NULL DEFAULT 'active',  -- or retired, or excluded
        current INTEGER REFERENCES versions,
        connected INTEGER REFERENCES versions,
        division INTEGER NOT NULL DEFAULT 1 REFERENCES divisions,
        given_name TEXT,  -- its owner's name for it, if the organiser has ever hidden that
        given_key TEXT,
        state_before_ban TEXT,
        UNIQUE (key, division)
    );
    INSERT INTO new_bots (id, name, key, roster_id, origin, owner, state, current, connected)
        SELECT id, name, key, roster_id, origin, owner, state, current, connected FROM bots;
    DROP TABLE bots;
    ALTER TABLE new_bots RENAME TO bots;
    CREATE INDEX bots_by_owner ON bots (owner);
    CREATE INDEX bots_by_given_key ON bots (given_key);
    CREATE INDEX tenures_by_bot ON tenures (bot, since);

    -- What a division is played for, if it is a final, as JSON.
    CREATE TABLE final_rules (
        division INTEGER PRIMARY KEY REFERENCES divisions,
        rules TEXT NOT NULL
    );

    -- The first side's luck, in each match of a final.
    CREATE TABLE luck (match INTEGER PRIMARY KEY REFERENCES matches, luck REAL NOT NULL);

    -- The winner's luck in the matches that are counted in wins.
    CREATE TABLE luck_in_wins (
        winner INTEGER NOT NULL,
        loser INTEGER NOT NULL,
        luck REAL NOT NULL,
        squared REAL NOT NULL,
        PRIMARY KEY (winner, loser)
    ) WITHOUT ROWID;

    -- What an account is told on its page.
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        account TEXT NOT NULL REFERENCES accounts,
        division INTEGER NOT NULL REFERENCES divisions,
        time REAL NOT NULL,
        bot TEXT NOT NULL,
        text TEXT NOT NULL,
        detail TEXT NOT NULL,
        is_trouble INTEGER NOT NULL
    );
    CREATE INDEX messages_by_account ON messages (account);

    -- What organisers did.
    CREATE TABLE actions (
        id INTEGER PRIMARY KEY,
        time REAL NOT NULL,
        who TEXT NOT NULL,
        action TEXT NOT NULL,
        subject TEXT NOT NULL
    );

    -- An account has people as its members, and each person has tokens of their own.
    CREATE TABLE people (
        id INTEGER PRIMARY KEY,
        login TEXT,  -- null until a person from a roster has used their link
        login_key TEXT UNIQUE,
        account TEXT REFERENCES accounts,
        joined REAL,
        own_account TEXT REFERENCES accounts,  -- the one that they made
        password_hash TEXT,
        oidc_subject TEXT UNIQUE,
        roster_id TEXT UNIQUE,
        full_name TEXT NOT NULL DEFAULT '',
        email TEXT NOT NULL DEFAULT '',
        visited REAL NOT NULL DEFAULT 0,
        seen REAL NOT NULL DEFAULT 0  -- they have seen what went wrong until this time
    );
    CREATE INDEX people_by_account ON people (account);
    INSERT INTO people (id, login, login_key, account, joined, own_account)
        SELECT rowid, name, lower(name), name, created, name FROM accounts;

    CREATE TABLE tokens (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        hash TEXT NOT NULL UNIQUE,
        person INTEGER NOT NULL REFERENCES people,
        label TEXT NOT NULL DEFAULT '',
        created REAL NOT NULL
    );
    CREATE INDEX tokens_by_person ON tokens (person);
    INSERT INTO tokens (hash, person, created)
        SELECT token_hash, rowid, created FROM accounts WHERE token_hash IS NOT NULL;

    -- A browser that is signed in.
    CREATE TABLE sessions (
        hash TEXT PRIMARY KEY,
        person INTEGER NOT NULL REFERENCES people,
        created REAL NOT NULL,
        used REAL NOT NULL
    );

    CREATE TABLE links (
        id INTEGER PRIMARY KEY,
        hash TEXT NOT NULL UNIQUE,
        secret TEXT NOT NULL,  -- so that it can be shown again; empty if it resets a password
        kind TEXT NOT NULL,  -- invitation, organiser, personal, team or reset
        account TEXT REFERENCES accounts,
        person INTEGER REFERENCES people,
        uses INTEGER,  -- null for any number
        used INTEGER NOT NULL DEFAULT 0,
        expires REAL,
        cancelled INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX links_by_account ON links (account);
    CREATE INDEX links_by_person ON links (person);

    CREATE TABLE new_accounts (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        created REAL NOT NULL,
        organiser INTEGER NOT NULL DEFAULT 0,
        banned INTEGER NOT NULL DEFAULT 0
    );
    INSERT INTO new_accounts (name, created) SELECT name, created FROM accounts;
    DROP TABLE accounts;
    ALTER TABLE new_accounts RENAME TO accounts;

    -- Whose member each person has been, so that marks go by the teams at a deadline.
    CREATE TABLE memberships (
        person INTEGER NOT NULL REFERENCES people,
        account TEXT REFERENCES accounts,
        since REAL NOT NULL
    );
    INSERT INTO memberships SELECT id, account, joined FROM people;

    CREATE TABLE extensions (
        division INTEGER NOT NULL REFERENCES divisions,
        account TEXT NOT NULL REFERENCES accounts,
        until REAL NOT NULL,
        PRIMARY KEY (division, account)
    );

    -- The bot that an account has chosen for a division's final.
    CREATE TABLE chosen (
        division INTEGER NOT NULL REFERENCES divisions,
        account TEXT NOT NULL REFERENCES accounts,
        bot INTEGER NOT NULL REFERENCES bots,
        PRIMARY KEY (division, account)
    );

    -- How far the final of a ladder's division is.
    CREATE TABLE finals (
        division INTEGER PRIMARY KEY REFERENCES divisions,  -- the final's own
        played_for TEXT NOT NULL,  -- its field and options; a change begins it again
        began REAL NOT NULL,
        ended REAL,
        published REAL,
        seconds_played REAL NOT NULL  -- since it began, while the ladder ran; kept for a budget
    );

    -- In a mixed division each seat has its own version, and its own row in sides.
    ALTER TABLE matches ADD COLUMN third INTEGER;
    ALTER TABLE matches ADD COLUMN fourth INTEGER;
    ALTER TABLE sides ADD COLUMN partner INTEGER;
    ALTER TABLE sides ADD COLUMN other_opponent INTEGER;

    -- This takes the place of wins and luck_in_wins there.
    CREATE TABLE mixed_wins (
        first INTEGER NOT NULL,  -- the version in each seat
        second INTEGER NOT NULL,
        third INTEGER NOT NULL,
        fourth INTEGER NOT NULL,
        winner INTEGER NOT NULL,  -- the side
        matches INTEGER NOT NULL,
        forfeits INTEGER NOT NULL,  -- of the losers' lower seat
        partners_forfeits INTEGER NOT NULL,
        luck REAL NOT NULL,  -- of the winners
        squared REAL NOT NULL,
        PRIMARY KEY (first, second, third, fourth, winner)
    ) WITHOUT ROWID;

    -- The totals of a version's unrated matches beside itself, in a mixed division.
    CREATE TABLE beside_itself (
        version INTEGER NOT NULL,
        opponent INTEGER NOT NULL,
        other_opponent INTEGER NOT NULL,
        wins INTEGER NOT NULL,
        losses INTEGER NOT NULL,
        PRIMARY KEY (version, opponent, other_opponent)
    ) WITHOUT ROWID;

    -- Unrated series, which only their two sides see.
    CREATE TABLE challenges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        owner TEXT NOT NULL REFERENCES accounts,
        division INTEGER NOT NULL REFERENCES divisions,
        time REAL NOT NULL,
        digest TEXT NOT NULL,  -- of all that was asked for
        matches INTEGER NOT NULL,
        played INTEGER NOT NULL DEFAULT 0,
        seconds REAL NOT NULL DEFAULT 0,
        is_over INTEGER NOT NULL DEFAULT 0,
        is_counted INTEGER NOT NULL DEFAULT 1,  -- towards its account's quota
        stop TEXT  -- why it ended early, as JSON
    );
    CREATE INDEX challenges_by_owner ON challenges (owner, division);
    CREATE INDEX challenges_unfinished ON challenges (id) WHERE NOT is_over;

    CREATE TABLE challenge_sides (
        challenge INTEGER NOT NULL REFERENCES challenges ON DELETE CASCADE,
        side INTEGER NOT NULL,  -- 0 for the challenger
        name TEXT NOT NULL,
        hash TEXT NOT NULL,  -- empty until an upload is unpacked
        params TEXT NOT NULL,
        owner TEXT NOT NULL,  -- empty for a built-in
        kind TEXT NOT NULL,
        origin TEXT NOT NULL,
        version INTEGER REFERENCES versions,  -- null if it is not in the division's field
        peak_memory INTEGER NOT NULL DEFAULT 0,
        log BLOB NOT NULL DEFAULT x'',
        PRIMARY KEY (challenge, side)
    );
    CREATE INDEX challenge_sides_by_owner ON challenge_sides (owner, challenge);

    CREATE TABLE challenge_uploads (
        challenge INTEGER PRIMARY KEY REFERENCES challenges ON DELETE CASCADE,
        archive BLOB NOT NULL
    );

    CREATE TABLE challenge_matches (
        challenge INTEGER NOT NULL REFERENCES challenges ON DELETE CASCADE,
        place INTEGER NOT NULL,
        record TEXT NOT NULL,
        movers BLOB NOT NULL,
        PRIMARY KEY (challenge, place)
    );
    """,
]
