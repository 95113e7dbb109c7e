package dev.hadron.internal.hybrid;

import dev.hadron.internal.dispatch.RandomKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The random keys of one call. Each is drawn when first needed, and is the same for all the call's
 * runs.
 */
final class Keys {
  private final LongSupplier source = RandomKeys.source();
  private final List<Long> drawn = new ArrayList<>();

  /** Runs {@code body} from the call's first key. */
  <T> T replay(Supplier<T> body) {
    int[] position = {0};
    return RandomKeys.from(() -> get(position[0]++), body);
  }

  private long get(int position) {
    if (position == drawn.size()) {
      drawn.add(source.getAsLong());
    }
    return drawn.get(position);
  }
}
