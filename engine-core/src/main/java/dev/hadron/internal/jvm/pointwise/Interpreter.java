package dev.hadron.internal.jvm.pointwise;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.expr.Scalar;
import dev.hadron.internal.jvm.tile.Tile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.TreeSet;

/** Runs a program one step at a time, each step as a loop over a whole tile. */
final class Interpreter {
  /** One instruction, with the numbers of the registers that it writes and reads. */
  private record Step(Fn fn, DType type, int result, int a, int b, int c) {}

  private record Constant(int register, Scalar value) {}

  private final DType[] registerTypes;
  private final Constant[] constants;
  private final Step[] steps;
  private final int[] inputs;
  private final int[] results;

  /** Gives each value a register, and reuses it after its last reader, to stay in the cache. */
  Interpreter(Program program) {
    List<Program.Instruction> code = program.code();
    int[] lastUse = lastUses(program);
    int[] register = new int[code.size()];
    var types = new ArrayList<DType>();
    var free = new EnumMap<DType, Deque<Integer>>(DType.class);
    var constantList = new ArrayList<Constant>();
    var stepList = new ArrayList<Step>();
    inputs = new int[program.inputs().isEmpty() ? 0 : program.inputs().getLast() + 1];
    for (int position = 0; position < code.size(); position++) {
      Program.Instruction instruction = code.get(position);
      List<Integer> operands = instruction.operands();
      Deque<Integer> reusable = free.computeIfAbsent(instruction.type(), _ -> new ArrayDeque<>());
      if (operands.isEmpty() || reusable.isEmpty()) {
        register[position] = types.size();
        types.add(instruction.type());
      } else {
        register[position] = reusable.pop();
      }
      switch (instruction.fn()) {
        case INPUT -> inputs[instruction.input()] = register[position];
        case CONSTANT -> constantList.add(new Constant(register[position], instruction.constant()));
        default ->
            stepList.add(
                new Step(
                    instruction.fn(),
                    instruction.type(),
                    register[position],
                    register[operands.getFirst()],
                    register[operands.get(operands.size() / 2)],
                    register[operands.getLast()]));
      }
      for (int operand : new TreeSet<>(operands)) {
        // Inputs and constants are filled before the steps run, so theirs are never reused.
        if (lastUse[operand] == position && !code.get(operand).operands().isEmpty()) {
          requireNonNull(free.get(code.get(operand).type())).push(register[operand]);
        }
      }
    }
    registerTypes = types.toArray(DType[]::new);
    constants = constantList.toArray(Constant[]::new);
    steps = stepList.toArray(Step[]::new);
    results = program.results().stream().mapToInt(result -> register[result]).toArray();
  }

  private static int[] lastUses(Program program) {
    int[] lastUse = new int[program.code().size()];
    for (int position = 0; position < lastUse.length; position++) {
      for (int operand : program.code().get(position).operands()) {
        lastUse[operand] = position;
      }
    }
    program.results().forEach(result -> lastUse[result] = Integer.MAX_VALUE);
    return lastUse;
  }

  int stepCount() {
    return steps.length;
  }

  Evaluator newEvaluator(int capacity) {
    Tile[] registers = new Tile[registerTypes.length];
    for (int i = 0; i < registers.length; i++) {
      registers[i] = Tile.of(registerTypes[i], capacity);
    }
    for (Constant constant : constants) {
      registers[constant.register].fill(constant.value, capacity);
    }
    return new Evaluator() {
      @Override
      public Tile input(int position) {
        return registers[inputs[position]];
      }

      @Override
      public int uniformCount() {
        return capacity;
      }

      @Override
      public void run(int count) {
        for (Step step : steps) {
          if (step.fn == Fn.CAST) {
            registers[step.result].convert(registers[step.a], step.type, count);
          } else {
            registers[step.result].compute(
                step.fn, registers[step.a], registers[step.b], registers[step.c], count);
          }
        }
      }

      @Override
      public Tile result(int position) {
        return registers[results[position]];
      }
    };
  }
}
