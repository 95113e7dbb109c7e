package dev.hadron.internal.symbol.export;

import dev.hadron.DType;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.primitive.Overlay;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.symbol.Named;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Slices, whose bounds are counted from whichever end keeps them the same in every trace. */
final class SliceRules {
  private static final String NONE = Named.text(null);

  private final List<Object> begin = new ArrayList<>();
  private final List<Object> end = new ArrayList<>();
  private final List<Long> step = new ArrayList<>();

  /**
   * Axes whose length is that of another value, as when a table of positions is cut to a sequence.
   */
  private final List<Integer> following = new ArrayList<>();

  private SliceRules(Site site, List<Slice> slices, boolean mayFollow) {

    for (int axis : Shapes.range(0, site.data().rank())) {
      Function<ToLongFunction<Slice.Range>, Extent> part =
          of ->
              new Extent(
                  slices.stream().map(slice -> of.applyAsLong(slice.ranges().get(axis))).toList());
      Extent size = site.data().shape().get(axis);
      Extent start = part.apply(Slice.Range::start);

      // A range of one position has lost its step.
      long stride =
          part.apply(Slice.Range::step).values().stream()
              .filter(each -> each != 1)
              .findFirst()
              .orElse(1L);
      Extent stop =
          part.apply(range -> range.start() + (range.count() - 1) * stride + Long.signum(stride));
      Extent rest = size.combine(stop, (whole, at) -> stride > 0 ? whole - at : at + 1);
      boolean reachesEnd = rest.values().stream().allMatch(left -> left < Math.abs(stride));
      boolean follows =
          mayFollow
              && !reachesEnd
              && stride == 1
              && !stop.isFixed()
              && !rest.isFixed()
              && site.sketch().canFollow(part.apply(Slice.Range::count));
      begin.add(fromSteadyEnd(start, size));
      end.add(reachesEnd || follows ? NONE : fromSteadyEnd(stop, size));
      step.add(stride);
      if (follows) {
        following.add(axis);
      }
    }
  }

  /**
   * Returns a bound that gives the position in every trace once it is clipped to the axis, if there
   * is one.
   */
  private static long fromSteadyEnd(Extent position, Extent size) {
    long furthest = Collections.max(position.values());
    if (size.combine(size, (whole, _) -> Math.min(whole, furthest)).equals(position)) {
      return furthest;
    }
    long fromEnd = Collections.min(position.combine(size, (at, whole) -> at - whole).values());
    return fromEnd < 0
            && size.combine(size, (whole, _) -> Math.max(0, whole + fromEnd)).equals(position)
        ? fromEnd
        : position.value();
  }

  static List<Port> slice(Site site) {
    var bounds = new SliceRules(site, site.each(Slice.class, slice -> slice), true);
    boolean isWhole =
        bounds.begin.stream().allMatch(Long.valueOf(0)::equals)
            && bounds.end.stream().allMatch(NONE::equals)
            && bounds.step.stream().allMatch(each -> each == 1);
    Port part = isWhole ? site.data().port() : bounds.as("slice", site.data().port());
    return List.of(
        bounds.following.isEmpty()
            ? part
            : Sketch.call(
                "slice_like",
                Map.of("axes", bounds.following),
                part,
                site.sketch().template(site.shape(), site.dtype())));
  }

  /**
   * MXNet has no gradient for assigning to a slice, so that only places the patch's positions,
   * counted from 1.
   */
  static List<Port> overlay(Site site) {
    if (site.data().rank() == 0 || site.input(1).isEmpty()) {
      return List.of(site.input(site.data().rank() == 0 ? 1 : 0).port());
    }
    Sketch sketch = site.sketch();
    Port positions =
        Sketch.call(
            "_contrib_arange_like",
            Map.of("start", 1),
            Sketch.call(
                "Cast",
                Map.of("dtype", DType.INT64),
                Sketch.call("zeros_like", Map.of(), site.input(1).port())));
    Port placed =
        Sketch.call(
            "BlockGrad",
            Map.of(),
            new SliceRules(site, site.each(Overlay.class, Overlay::slice), false)
                .as("_slice_assign", sketch.template(site.shape(), DType.INT64), positions));
    Port patch = Sketch.call("Reshape", Map.of("shape", List.of(-1)), site.input(1).port());
    Port spread =
        Sketch.call(
            "take", Map.of(), patch, Sketch.call("_minus_scalar", Map.of("scalar", 1), placed));
    return List.of(Sketch.call("where", Map.of(), placed, spread, site.data().port()));
  }

  private Port as(String operator, Port... inputs) {
    return Sketch.call(operator, Map.of("begin", begin, "end", end, "step", step), inputs);
  }
}
