package dev.hadron.internal.memory;

import dev.hadron.Context;
import dev.hadron.engine.Variable;
import dev.hadron.internal.base.Counted;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Variables;

/**
 * The memory behind an array and its views. Handles, tapes, queued tasks and reads each hold it.
 */
public final class Storage extends Counted {
  private final Pool pool;
  private final Buffer buffer;
  private final long bytes;
  private final Listeners.Span lifetime;
  private final Variable variable = new Variable();

  Storage(Pool pool, Buffer buffer, long bytes, Listeners.Span lifetime) {
    this.pool = pool;
    this.buffer = buffer;
    this.bytes = bytes;
    this.lifetime = lifetime;
    Variables.setResource(variable, this);
  }

  public Context context() {
    return pool.context();
  }

  public Buffer buffer() {
    return buffer;
  }

  /** The size that was asked for; the buffer may be larger. */
  public long bytes() {
    return bytes;
  }

  public Variable variable() {
    return variable;
  }

  /** Advances whenever a write is pushed. */
  public long version() {
    return Variables.version(variable);
  }

  @Override
  protected void dispose() {
    lifetime.close();
    pool.recycle(buffer, bytes);
  }
}
