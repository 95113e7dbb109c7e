package dev.hadron.engine.event;

import dev.hadron.Context;
import java.util.Map;

/** Something that the engine is starting to do. Only Hadron implements it. */
public interface Activity {
  /** The sorts of activity. */
  enum Kind {
    /**
     * A unit that the engine schedules: an eager operator, a whole graph, a copy or a user's task.
     */
    TASK,
    /** One kernel inside a task. */
    OPERATOR,
    /** A call on the user's thread, such as {@code forward}, {@code compile} or a wait. */
    API_CALL
  }

  /** Returns what sort of thing it is. */
  Kind kind();

  /** Returns the name of the task, operator or call. */
  String name();

  /** Returns where it runs. */
  Context context();

  /**
   * Returns, for an operator: the {@code kernel} that runs, which may be one step of its
   * definition; its {@code implementation}; and the types of its {@code inputs} and {@code
   * outputs}.
   */
  default Map<String, String> details() {
    return Map.of();
  }
}
