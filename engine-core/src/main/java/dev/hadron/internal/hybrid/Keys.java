package dev.hadron.internal.hybrid;

import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The random keys of one call. Each is drawn when first needed, and is the same for all the call's
 * graphs.
 */
final class Keys implements AutoCloseable {
  private final List<Value> drawn = new ArrayList<>();

  List<Value> first(int count) {
    while (drawn.size() < count) {
      drawn.add(Dispatcher.randomKey());
    }
    return drawn.subList(0, count);
  }

  @Override
  public void close() {
    drawn.forEach(Value::close);
  }
}
