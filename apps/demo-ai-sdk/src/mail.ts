export interface Mail {
  readonly to: string;
  readonly body: string;
}
