"""TRL's own trainer, with our rewards as they are, on a tiny model with random weights."""

from planproof.training import trl_reward, trl_shaped_reward

DOMAIN = """(define (domain lamp) (:predicates (lit) (open))
  (:action light :parameters () :effect (lit))
  (:action unlock :parameters () :effect (open)))"""
PROBLEM = "(define (problem p) (:domain lamp) (:init) (:goal (and (lit) (open))))"


def test_grpo_trains_on_the_rewards(tmp_path):
    import torch
    from datasets import Dataset
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
    from trl import GRPOConfig, GRPOTrainer

    set_seed(0)
    words = ["<end>", "<pad>", "plan", "(light)", "(unlock)"]
    splitter = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<pad>"))
    splitter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=splitter, eos_token="<end>", pad_token="<pad>")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(words), eos_token_id=0, pad_token_id=1, **sizes))
    before = model.lm_head.weight.detach().clone()
    settings = GRPOConfig(
        output_dir=str(tmp_path),
        max_steps=2,
        per_device_train_batch_size=64,
        num_generations=64,
        max_completion_length=3,
        learning_rate=0.01,
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        report_to="none",
        save_strategy="no",
    )
    trainer = GRPOTrainer(
        model,
        reward_funcs=[trl_reward, trl_shaped_reward],
        args=settings,
        train_dataset=Dataset.from_list([{"prompt": "plan", "domain": DOMAIN, "problem": PROBLEM}] * 2),
        processing_class=tokenizer,
    )
    trainer.train()
    logged = trainer.state.log_history[0]
    assert 0 < logged["rewards/trl_reward/mean"] < logged["rewards/trl_shaped_reward/mean"] < 1
    assert not torch.equal(before, model.lm_head.weight)
