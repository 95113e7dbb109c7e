/** The dependency engine, which runs operators and users' tasks as their data becomes ready. */
@NullMarked
package dev.hadron.engine;

import org.jspecify.annotations.NullMarked;
