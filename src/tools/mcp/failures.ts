/** What a server did wrong, in words that follow its name. */
export class ServerFault extends Error {}

/** What a server said, in refusing a request, of the sign-in that it wants. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: URL;
}

export class SignInNeeded extends ServerFault {
  readonly challenge: Challenge;

  constructor(challenge: Challenge) {
    super("asks you to sign in. Run `pitwall doctor` at a terminal, and open the address that it shows");
    this.challenge = challenge;
  }
}
