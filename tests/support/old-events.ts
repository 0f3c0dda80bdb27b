import Database from 'better-sqlite3';

/** Adds an event of the project for each minute of 2 January 2020, which is more than a page, and one on either side. */
export function addOldEvents(record: string, project: string) {
  const database = new Database(record);
  const addEvent = database.prepare(
    "INSERT INTO events VALUES (NULL, ?, 'project.available', 'landgate', ?, '{}', '')",
  );
  const addSubject = database.prepare('INSERT INTO event_subjects VALUES (?, ?)');
  database
    .transaction(() => {
      for (let minute = -1; minute <= 1440; minute++) {
        const at = new Date(Date.UTC(2020, 0, 2, 0, minute)).toISOString();
        addSubject.run(project, addEvent.run(at, project).lastInsertRowid);
      }
    })
    .immediate();
  database.close();
}
