import { z } from 'zod';
import { parseInput } from '../protocol/parse-input.js';
import { listedBriefly, type Tool } from './tool.js';

export const MORE_TOOLS = 'more_tools';

const input = z.strictObject({
  name: z.string().optional(),
  input: z.looseObject({}).optional().describe('The arguments of that tool; {} if it takes none'),
});

/** Reaches the tools that a short list leaves out. It can do whatever they can, so it is marked destructive. */
export function moreTools(unlisted: () => Tool[], named: (name: string) => Tool): Tool {
  return {
    name: MORE_TOOLS,
    description:
      'Every Landgate tool that is not in your list, such as whoami or raise_decision. With no arguments it lists them. With `name` it describes one. With `name` and `input` it calls that tool.',
    readOnly: false,
    destructive: true,
    input,
    output: z.object({}),
    async run(fields, signal) {
      const asked = parseInput(input, fields, MORE_TOOLS);
      if (asked.name === undefined) {
        const lines = unlisted().map(({ name, description }) => [name, description.replace(/(?<=\.) .*/s, '')]);
        return { tools: Object.fromEntries(lines) };
      }
      const tool = named(asked.name);
      return asked.input ? tool.run(asked.input, signal) : { ...listedBriefly(tool), next: 'To call it, add `input`.' };
    },
  };
}
