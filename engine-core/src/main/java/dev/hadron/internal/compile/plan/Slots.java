package dev.hadron.internal.compile.plan;

import dev.hadron.internal.ir.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The values that a plan makes. Those that it returns get storage of their own; the rest share an
 * arena.
 */
final class Slots {
  /** Where each value ends up, and how large those places must be. */
  record Assignment(UnaryOperator<Place> relocation, List<Long> resultBytes, long arenaBytes) {}

  private final int inputCount;
  private final List<Long> bytes = new ArrayList<>();

  Slots(int inputCount) {
    this.inputCount = inputCount;
    bytes.addAll(Collections.nCopies(inputCount, 0L));
  }

  Place add(Layout dense) {
    if (!dense.isDense()) {
      throw new IllegalStateException("a new value must be dense, but its layout is " + dense);
    }
    bytes.add(dense.type().bytes());
    return new Place(bytes.size() - 1, dense, 0);
  }

  Assignment assign(List<Step> steps, List<Place> outputs) {
    int[] slot = new int[bytes.size()];
    Arrays.setAll(slot, each -> each < inputCount ? each : -1);
    var resultBytes = new ArrayList<Long>();
    for (Place output : outputs) {
      if (slot[output.slot()] < 0) {
        slot[output.slot()] = inputCount + resultBytes.size();
        resultBytes.add(bytes.get(output.slot()));
      }
    }
    List<int[]> temporaries =
        steps.stream()
            .map(
                step ->
                    step.places()
                        .mapToInt(Place::slot)
                        .filter(each -> slot[each] < 0)
                        .distinct()
                        .toArray())
            .toList();
    int[] lastStep = new int[slot.length];
    for (int step = 0; step < steps.size(); step++) {
      for (int each : temporaries.get(step)) {
        lastStep[each] = step;
      }
    }

    var arena = new ArenaLayout();
    long[] byteOffset = new long[slot.length];
    int arenaSlot = inputCount + resultBytes.size();
    for (int step = 0; step < steps.size(); step++) {
      var ending = new LinkedHashSet<Integer>();
      for (int each : temporaries.get(step)) {
        if (lastStep[each] == step) {
          ending.add(each);
        }
      }
      for (Place output : steps.get(step).outputs()) {
        if (slot[output.slot()] < 0) {
          takeOver(steps.get(step), output, ending)
              .ifPresent(
                  ended -> {
                    slot[output.slot()] = arenaSlot;
                    byteOffset[output.slot()] = byteOffset[ended];
                  });
        }
      }
      for (int each : temporaries.get(step)) {
        if (slot[each] < 0) {
          slot[each] = arenaSlot;
          byteOffset[each] = arena.take(bytes.get(each));
        }
      }
      ending.forEach(each -> arena.giveBack(byteOffset[each], bytes.get(each)));
    }
    return new Assignment(
        place ->
            new Place(
                slot[place.slot()],
                place.layout(),
                place.offset() + byteOffset[place.slot()] / place.layout().dtype().bytes()),
        List.copyOf(resultBytes),
        arena.size());
  }

  /**
   * Removes from those that end with a step a value whose memory an output can have. That memory is
   * in the cache already.
   */
  private Optional<Integer> takeOver(Step step, Place output, Set<Integer> ending) {
    Optional<Integer> found =
        step.overwritableBy(output)
            .map(Place::slot)
            .filter(
                each -> ending.contains(each) && bytes.get(each).equals(bytes.get(output.slot())))
            .findFirst();
    found.ifPresent(ending::remove);
    return found;
  }
}
