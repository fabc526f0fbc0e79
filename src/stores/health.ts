import type { Logger } from '../runtime/logger.js';

/** Whether the store's last step worked. Logs each change once, however many calls meet it. */
export class Health {
  fault: string | undefined;

  constructor(private readonly logger: Logger) {}

  failed(reason: string): void {
    if (this.fault === undefined) this.logger.error({ reason }, 'The store has failed: writes are refused');
    this.fault = reason;
  }

  worked(): void {
    if (this.fault !== undefined) this.logger.info({}, 'The store works again');
    this.fault = undefined;
  }
}
