package dev.hadron.internal.memory;

import dev.hadron.Context;
import dev.hadron.engine.Variable;
import dev.hadron.engine.event.Allocation;
import dev.hadron.internal.base.Counted;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.engine.Variables;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind an array and its views. Handles, tapes, queued tasks and reads each hold it.
 */
public final class Storage extends Counted implements Allocation {
  private final Pool pool;
  private final Buffer buffer;
  private final long bytes;
  private final boolean isReused;
  private final Variable variable = new Variable();
  private volatile Purpose purpose;

  // The pool's list of live storage, guarded by its lock.
  @Nullable Storage older;
  @Nullable Storage newer;

  Storage(Pool pool, Buffer buffer, long bytes, boolean isReused, Purpose purpose) {
    this.pool = pool;
    this.buffer = buffer;
    this.bytes = bytes;
    this.isReused = isReused;
    this.purpose = purpose;
    Variables.setResource(variable, this);
  }

  @Override
  public Context context() {
    return pool.context();
  }

  public Buffer buffer() {
    return buffer;
  }

  @Override
  public long requestedBytes() {
    return bytes;
  }

  @Override
  public long actualBytes() {
    return buffer.capacity();
  }

  /** Whether its block was waiting in the pool. */
  public boolean isReused() {
    return isReused;
  }

  public Purpose purpose() {
    return purpose;
  }

  /** Says what it has come to be for, as when a block adopts it. */
  public void setPurpose(Purpose other) {
    purpose = other;
  }

  /** The same, unless it has an owner already. */
  public void claim(Purpose other) {
    if (!purpose.isOwned()) {
      purpose = other;
    }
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
    Listeners.freed(this);
    pool.recycle(this);
  }
}
