/** Compares the ledger's rows with what each write's attempts were told. Every one of `violations` must be 0. */
export function score(writes, ledger) {
  const rowsOf = writes.map(() => []);
  for (const row of ledger) rowsOf[row.write].push(row);
  const count = (holds) => writes.filter((attempts, write) => holds(attempts, rowsOf[write])).length;
  const acknowledged = (attempts) => attempts.some(({ effect }) => effect === 'applied');
  const refused = (attempts) => attempts.every(({ effect }) => effect === 'none');
  const unknown = (attempts) => !acknowledged(attempts) && !refused(attempts);
  const receipts = (attempts) => new Set(attempts.flatMap(({ run }) => run ?? []));

  return {
    writes: writes.length,
    attempts: writes.flat().length,
    outcomes: {
      acknowledged: count(acknowledged),
      refused: count(refused),
      unknown: count(unknown),
      'unknown, and in the ledger': count((attempts, rows) => unknown(attempts) && rows.length > 0),
    },
    violations: {
      duplicates: count((_, rows) => rows.length > 1),
      'acknowledged, but not in the ledger': count(
        (attempts, rows) =>
          acknowledged(attempts) &&
          (rows.length === 0 || [...receipts(attempts)].some((run) => !rows.some((row) => row.run === run))),
      ),
      'in the ledger, but every attempt said none': count((attempts, rows) => rows.length > 0 && refused(attempts)),
      'run by an attempt that said none': count((attempts, rows) =>
        rows.some((row) => attempts[row.attempt].effect === 'none'),
      ),
      'given two different answers': count((attempts) => receipts(attempts).size > 1),
    },
  };
}

/** A gateway that refuses everything breaks no promise, and proves nothing. */
export const passes = ({ outcomes, violations }) =>
  outcomes.acknowledged > 0 && Object.values(violations).every((count) => count === 0);

export function print(card) {
  const { target, store, seed, seconds, writes, attempts, faults, outcomes, violations } = card;
  const figure = (count) => count.toLocaleString('en');
  const section = (title, counts, note = () => '') => [
    `\n${title}`,
    ...Object.entries(counts).map(([name, count]) => `  ${name.padEnd(44)}${figure(count).padStart(9)}${note(count)}`),
  ];
  return [
    `${target}${store ? ` on ${store}` : ''}, seed ${seed}: ${figure(writes)} keyed writes in ${figure(attempts)} attempts, ${seconds} s`,
    ...section('Faults', faults),
    ...section('Writes', outcomes, (count) => `${((100 * count) / writes).toFixed(2)}%`.padStart(9)),
    ...section('Must be 0', violations),
    `\n${passes(card) ? 'PASS' : 'FAIL'}`,
  ].join('\n');
}
