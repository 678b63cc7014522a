import { existsSync, realpathSync } from "node:fs";
import { type AuditRecord, readAuditRecords } from "@chaincaps/audit";
import { UsageError } from "../command.ts";
import { defaultAuditPath } from "../open-audit.ts";

/** The logs that were named, each once, or else the one in the home. */
export function logFiles(named: readonly string[]): string[] {
  if (named.length === 0 && !existsSync(defaultAuditPath())) {
    throw new UsageError(
      `the audit log ${defaultAuditPath()} does not exist yet.\n` +
        "It begins when a host runs under `chaincaps wrap` or `chaincaps setup`; `chaincaps doctor` says whether one does.\n" +
        'An application writes its own with `onDecision: auditLog("audit.jsonl")`. Give that file to this command.',
    );
  }
  const real = (file: string) => (existsSync(file) ? realpathSync.native(file) : file);
  const files = [
    ...new Map(named.map((file) => [file.startsWith("/dev/") ? file : real(file), file])).values(),
  ];
  return files.length > 0 ? files : [defaultAuditPath()];
}

/** A log's next record. */
interface Cursor {
  readonly records: Iterator<AuditRecord, void>;
  readonly record: AuditRecord;
  readonly time: number;
}

function advance(records: Cursor["records"]): Cursor[] {
  const next = records.next();
  // A time that cannot be read holds nothing up.
  return next.done ? [] : [{ records, record: next.value, time: Date.parse(next.value.time) || 0 }];
}

/**
 * The records of several logs, merged by time. Each log keeps its own order, and a record that is
 * in two of them, as in a log and its copy, comes once. `onProblem` hears of each bad line.
 */
export function* readLogs(
  files: readonly string[],
  onProblem: (text: string) => void,
): Generator<AuditRecord, void> {
  const logs = files.map((file) =>
    readAuditRecords(file, {
      onProblem: ({ line, message }) => onProblem(`${file}:${line}: ${message}`),
    }),
  );
  try {
    // At equal times, the log that began earlier goes first, as one that was rotated does.
    const cursors = logs.flatMap(advance).sort((a, b) => a.time - b.time);
    const justRead = new Map<string, Cursor["records"]>();
    let lastTime = NaN;
    while (cursors.length > 0) {
      const next = cursors.reduce((earliest, one) => (one.time < earliest.time ? one : earliest));
      if (next.time !== lastTime && justRead.size > 0) justRead.clear();
      if ((justRead.get(next.record.id) ?? next.records) === next.records) yield next.record;
      if (cursors.length > 1) justRead.set(next.record.id, next.records);
      lastTime = next.time;
      cursors.splice(cursors.indexOf(next), 1, ...advance(next.records));
    }
  } finally {
    for (const log of logs) log.return();
  }
}
