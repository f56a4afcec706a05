/** "a, b and c", or "a, b and 3 more" past `most` names. */
export function listed(names: readonly string[], most = 10): string {
  const parts =
    names.length > most ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : parts.join();
}
