package dev.hadron.internal.dispatch;

import dev.hadron.internal.dispatch.tape.Link;
import dev.hadron.internal.runtime.Tensor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * References to the operands of one call, so that a close on another thread cannot pull them away.
 */
final class Borrowed implements AutoCloseable {
  final List<Tensor> tensors;

  /** Each operand's link, if links were asked for and any operand is tracked; otherwise empty. */
  final List<@Nullable Link> links = new ArrayList<>();

  Borrowed(String user, List<? extends Value> values, boolean withLinks) {
    tensors = new ArrayList<>(values.size());
    try {
      boolean anyTracked = false;
      for (Value value : values) {
        Stored stored = Dispatcher.stored(user, value);
        tensors.add(stored.acquire(user));
        anyTracked |= withLinks && stored.link() != null;
      }
      for (int i = 0; anyTracked && i < values.size(); i++) {
        links.add(((Stored) values.get(i)).acquireLink(user));
      }
    } catch (Throwable thrown) {
      close();
      throw thrown;
    }
  }

  boolean isTracked() {
    return !links.isEmpty();
  }

  @Override
  public void close() {
    tensors.forEach(Tensor::release);
    for (Link link : links) {
      if (link != null) {
        link.node().release();
      }
    }
  }
}
