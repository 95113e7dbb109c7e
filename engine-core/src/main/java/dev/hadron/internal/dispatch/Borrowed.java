package dev.hadron.internal.dispatch;

import dev.hadron.internal.dispatch.tape.Taped;
import java.util.ArrayList;
import java.util.List;

/**
 * References to the operands of one call, so that a close on another thread cannot pull them away.
 */
final class Borrowed implements AutoCloseable {
  final List<Taped> operands;

  /** Without links, every operand counts as untracked. */
  Borrowed(String user, List<? extends Value> values, boolean withLinks) {
    operands = new ArrayList<>(values.size());
    try {
      for (Value value : values) {
        operands.add(Dispatcher.stored(user, value).acquire(user, withLinks));
      }
    } catch (Throwable thrown) {
      close();
      throw thrown;
    }
  }

  @Override
  public void close() {
    operands.forEach(Taped::release);
  }
}
