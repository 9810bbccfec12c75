export interface ToolOptions {
  /** The tool changes nothing, so a replay may run a call that it has no recording of. */
  readOnly?: boolean;
  /** Your own classes of error, so that a replayed one is an instance of its class. */
  errors?: ReadonlyArray<abstract new (...args: any[]) => Error>;
}

/**
 * Wraps a function, sync or async, as a tool. A recorded call is answered from
 * the recording and never run. Its arguments and result must be JSON.
 */
export function tool<F extends (...args: any[]) => any>(name: string, fn: F, options?: ToolOptions): F;

/** Returns the time, or in a replay the recorded one. */
export function now(): Date;

/** Returns a number from 0 up to but not including 1, or in a replay the recorded one. */
export function random(): number;

/** Returns a version 4 UUID, or in a replay the recorded one. */
export function uuid(): string;

/** Puts a named mark on the run's timeline. */
export function mark(name: string): void;

/** A value cannot be stored, or the run cannot be reached. */
export class PlayheadError extends Error {}

/** The tool was not run. The message is written for the model. */
export class BlockedError extends PlayheadError {}
