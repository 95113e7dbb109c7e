package dev.hadron.internal.engine;

import dev.hadron.Context;
import dev.hadron.engine.event.Activity;
import dev.hadron.engine.event.Allocation;
import dev.hadron.engine.event.EngineListener;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The registered listeners. With none, no event is made. */
public final class Listeners {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
  private static final List<EngineListener> ALL = new CopyOnWriteArrayList<>();

  /** The exits that were promised when something began. */
  public static final class Span implements AutoCloseable {
    public static final Span UNHEARD = new Span(List.of());

    private final List<EngineListener.Exit> exits;

    private Span(List<EngineListener.Exit> exits) {
      this.exits = exits;
    }

    @Override
    public void close() {
      for (int i = exits.size() - 1; i >= 0; i--) {
        try {
          exits.get(i).onExit();
        } catch (Throwable thrown) {
          LOG.warn("An engine listener threw", thrown);
        }
      }
    }
  }

  private Listeners() {}

  public static void add(EngineListener listener) {
    ALL.add(listener);
  }

  public static void remove(EngineListener listener) {
    ALL.remove(listener);
  }

  /** Whether it is worth building an event's details. */
  public static boolean any() {
    return !ALL.isEmpty();
  }

  public static Span apiCall(String name) {
    return enter(Activity.Kind.API_CALL, name, Context.cpu());
  }

  public static Span enter(Activity.Kind kind, String name, Context device) {
    return any() ? enter(new Activity(kind, name, device, Map.of())) : Span.UNHEARD;
  }

  public static Span enter(Activity activity) {
    return tell(listener -> listener.onEnter(activity));
  }

  public static Span allocate(Allocation allocation) {
    return tell(listener -> listener.onAllocate(allocation));
  }

  private static Span tell(Function<EngineListener, EngineListener.@Nullable Exit> message) {
    var exits = new ArrayList<EngineListener.Exit>();
    for (EngineListener listener : ALL) {
      try {
        EngineListener.Exit exit = message.apply(listener);
        if (exit != null) {
          exits.add(exit);
        }
      } catch (Throwable thrown) {
        LOG.warn("An engine listener threw", thrown);
      }
    }
    return new Span(exits);
  }
}
