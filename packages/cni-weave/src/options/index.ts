import { IMAGE_VERSION, parseQuantity } from '@netloom/core/plugin';
import * as z from 'zod';

const IMAGE_REPOSITORY =
  /^[a-z0-9]+([._-]+[a-z0-9]+)*(:\d+(?=\/|$))?(\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$/;
const OBJECT_NAME = /^(?=.{1,253}$)[a-z0-9]+((-+|\.)[a-z0-9]+)*$/;

function quantity(examples: string): z.ZodType<string | number, string | number> {
  const error = `Expected a quantity of zero or more, such as ${examples}`;
  return z
    .union([z.string(), z.number()], { error })
    .refine((value) => (parseQuantity(value) ?? -1) >= 0, { error });
}

/** Lazy, so that a command which does not select Weave does not build it. */
export const optionsSchema = z.lazy(() => {
  const cpu = quantity('100m or 0.5');
  const memory = quantity('200Mi or 1Gi');

  return z.strictObject({
    version: z
      .string()
      .regex(IMAGE_VERSION, 'Expected an image tag, such as 2.8.1, or TAG@sha256:DIGEST')
      .default('2.8.1')
      .describe(
        'Tag of the weave-kube and weave-npc images. Releases before 2.8.0 are refused. With @sha256:DIGEST, it pins weave-kube.',
      ),
    imageRepository: z
      .string()
      .regex(
        IMAGE_REPOSITORY,
        'Expected a registry path with no tag, such as registry.example.com/weave',
      )
      .default('weaveworks')
      .describe('Where weave-kube and weave-npc are pulled from. Set it to run a community build.'),
    mtu: z
      .int()
      .min(576)
      .max(65535)
      .optional()
      .describe(
        "MTU of the pod network: a multiple of 4, at least 84 below the nodes' own. Unset, Weave uses 1376.",
      ),
    connLimit: z
      .int32()
      .min(0)
      .optional()
      .describe('Most connections from one node to others; 0 for no limit. Unset, Weave uses 200.'),
    noMasqLocal: z
      .literal([0, 1, true, false])
      .optional()
      .describe(
        "Whether pods behind a Service with externalTrafficPolicy: Local see the client's address. Weave 2.8 keeps client addresses unless this is 0 or false.",
      ),
    passwordSecret: z
      .string()
      .regex(OBJECT_NAME, 'Expected the name of a Secret, such as weave-password')
      .optional()
      .describe(
        'Encrypts traffic between nodes. Names an existing Secret in kube-system that holds the password under the key network-password.',
      ),
    netExtraArgs: z.string().optional().describe('More flags for the router, separated by spaces.'),
    cpuRequest: cpu.default('50m').describe('CPU request of the router.'),
    cpuLimit: cpu.optional().describe('CPU limit of the router.'),
    memoryRequest: memory.default('200Mi').describe('Memory request of the router.'),
    memoryLimit: memory.default('200Mi').describe('Memory limit of the router.'),
    npcExtraArgs: z
      .string()
      .optional()
      .describe('More flags for the network policy controller, separated by spaces.'),
    npcCPURequest: cpu.default('50m').describe('CPU request of the network policy controller.'),
    npcCPULimit: cpu.optional().describe('CPU limit of the network policy controller.'),
    npcMemoryRequest: memory
      .default('200Mi')
      .describe('Memory request of the network policy controller.'),
    npcMemoryLimit: memory
      .default('200Mi')
      .describe('Memory limit of the network policy controller.'),
  });
});

/** What goes under `spec.networking.weave`. */
export type WeaveOptions = z.input<typeof optionsSchema>;

/** The same, with defaults filled in. */
export type Options = z.output<typeof optionsSchema>;

/** A function, since parsing on import would slow the start of every command. */
export function defaults(): Options {
  return optionsSchema.parse({});
}
