package dev.hadron.internal.dispatch.tape;

import java.util.Set;
import java.util.function.Predicate;

/**
 * What a backward pass is for.
 *
 * @param isStored chooses among the attached gradients
 * @param returned the values whose gradients the pass returns
 * @param spendsTape whether it frees what it has used
 */
public record Goal(Predicate<Link> isStored, Set<Link> returned, boolean spendsTape) {}
