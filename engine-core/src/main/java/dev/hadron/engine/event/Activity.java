package dev.hadron.engine.event;

import dev.hadron.Context;
import java.util.Map;

/**
 * Something that the engine is starting to do.
 *
 * @param kind what sort of thing it is
 * @param name the name of the task, operator or call
 * @param device where it runs
 * @param details for an operator: the {@code kernel} that runs, which may be one step of its
 *     definition; its {@code implementation}; and the types of its {@code inputs} and {@code
 *     outputs}
 */
public record Activity(Kind kind, String name, Context device, Map<String, String> details) {
  /** The sorts of activity. */
  public enum Kind {
    /**
     * A unit that the engine schedules: an eager operator, a whole graph, a copy or a user's task.
     */
    TASK,
    /** One kernel inside a task. */
    OPERATOR,
    /**
     * A call on the user's thread: {@code compile}, {@code forward}, {@code backward}, or a wait.
     */
    API_CALL
  }
}
