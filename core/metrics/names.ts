const LONGEST = 60;

/** For a name that a plugin gives. */
export function checkCurveName(name: unknown): void {
  if (
    typeof name !== 'string' ||
    name.trim() === '' ||
    name.length > LONGEST ||
    /\p{C}/u.test(name)
  )
    throw new Error(`a curve's name is a text of 1 to ${LONGEST} printable characters`);
}
