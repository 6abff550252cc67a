import { availableParallelism } from "node:os";
import type { LlamaChat, LlamaContextSequence } from "node-llama-cpp";
import type { Environment } from "../../harness/variables.ts";
import { messageOf } from "../../journal/stops.ts";
import type { Sampling } from "../model.ts";
import type { Facts } from "../profile.ts";
import { graniteToolsFormat, graniteToolsPrompt } from "./granite-tools.ts";
import { loadRuntime } from "./runtime.ts";

/** Many models are trained on windows that would take all of a laptop's memory. `window:` asks for more. */
const DEFAULT_WINDOW = 32_768;
export const SIDE_WINDOW = 2048;

export interface LoadedModel {
  chat: LlamaChat;
  /** The chat for a request that offers tools. It has the same cache, and usually the same format. */
  chatWithTools: LlamaChat;
  window: number;
  sampling: Sampling;
  /** A second, small cache, which is made when it is first wanted. */
  side(): Promise<LlamaContextSequence>;
}

export async function loadModel(
  path: string,
  stated: number | undefined,
  env: Environment,
  samplingOf: (facts: Facts) => Sampling,
): Promise<LoadedModel> {
  const { library, llama } = await loadRuntime();
  const model = await llama.loadModel({ modelPath: path }).catch((error) => {
    throw new Error(`${path} does not load (${messageOf(error)}). Replace it with a whole GGUF file`);
  });
  try {
    // The library's default is at least four threads, and threads beyond the cores only wait for each other.
    const asked = Number.parseInt(env.PITWALL_THREADS ?? "", 10);
    const threads = asked > 0 ? asked : Math.min(llama.cpuMathCores, availableParallelism());
    const largest = Math.min(stated ?? DEFAULT_WINDOW, model.trainContextSize);
    // Without a graphics card, flash attention makes short questions slower, and a large batch only takes memory.
    const options = { threads, ...(!llama.gpu && { flashAttention: false, batchSize: 128 }) };
    const context = await model.createContext({
      ...options,
      contextSize: stated ? largest : { max: largest },
    });
    let side: Promise<LlamaContextSequence> | undefined;
    const template = model.fileInfo.metadata.tokenizer?.chat_template;
    let chatWrapper = library.resolveChatWrapper(model, { warningLogs: false });
    // The library's ChatML opens with a start token even for a model that was trained without one.
    if (chatWrapper.wrapperName === "ChatML" && template) {
      chatWrapper = library.resolveChatWrapper(model, { type: "jinjaTemplate", warningLogs: false });
    }
    const toolsPrompt = graniteToolsPrompt(template);
    const contextSequence = context.getSequence();
    const chat = new library.LlamaChat({ contextSequence, chatWrapper });
    return {
      chat,
      chatWithTools: toolsPrompt
        ? new library.LlamaChat({ contextSequence, chatWrapper: graniteToolsFormat(library, toolsPrompt) })
        : chat,
      window: Math.min(largest, context.contextSize),
      sampling: samplingOf({ parameters: model.fileInsights.totalParameters }),
      side() {
        side ??= model
          .createContext({ ...options, contextSize: SIDE_WINDOW })
          .then((small) => small.getSequence());
        return side;
      },
    };
  } catch (error) {
    await model.dispose();
    throw error;
  }
}
