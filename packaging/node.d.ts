// What the OpenCode plugin uses of Node.js, for the type check.

declare const process: { env: Record<string, string | undefined> };

declare module "node:os" {
  export function homedir(): string;
}

declare module "node:path" {
  export function join(...parts: string[]): string;
  export function resolve(...parts: string[]): string;
}

declare module "node:child_process" {
  interface Emitter<Events> {
    on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): this;
  }
  interface Child extends Emitter<{ error: Error; close: number | null }> {
    stdin: Emitter<{ error: Error }> & { end(text: string): void };
    stdout: { setEncoding(encoding: "utf8"): Emitter<{ data: string }> };
  }
  export function spawn(
    program: string,
    options: string[],
    settings: { stdio: ("pipe" | "ignore")[]; timeout: number; windowsHide: boolean },
  ): Child;
}
