/** Bad usage or input. The command line prints its message alone and exits 2, so the message carries the remedy. */
export class InputError extends Error {
  override name = "InputError";
}
