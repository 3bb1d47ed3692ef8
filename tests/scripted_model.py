"""A script that stands in for a vision-language model behind `chat_server`. It sees only the requests."""

import json
import re

APPROVING = {"objections": [], "approve": True}


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def role_of(body):
    keys = body["response_format"]["json_schema"]["schema"]["properties"]
    roles = {"plan": "planner", "approve": "critic", "same": "goal critic", "answer": "fact check"}
    return next(role for key, role in roles.items() if key in keys)


def approving_one_goal():
    """A goal critic for which the first goal that it is shown is the right one."""
    shown = []

    def answer(prompt):
        shown.append(re.search("^Goal: .*", prompt, re.M)[0])
        return {"difference": "", "same": shown[-1] == shown[0]}

    return answer


class ScriptedModel:
    """Sorts by `rules`: (colour or None, category, a word of the container's name or its side).

    Its first answer assumes that everything is on the table, and `spoil` adds more mistakes. After that it
    changes only what a fix in the feedback names. `critic`, `goal_critic` and `fact_check` are fixed
    answers, or functions of the prompt.
    """

    def __init__(self, rules, spoil=None, mends=True, critic=APPROVING, goal_critic=None, fact_check=None):
        self.rules, self.spoil, self.mends = rules, spoil, mends
        self.judges = {
            "critic": critic,
            "goal critic": goal_critic or {"difference": "", "same": True},
            "fact check": fact_check or {"answer": "yes"},
        }

    def __call__(self, body):
        prompt, *later = (text_of(each) for each in body["messages"] if each["role"] != "system")
        if (role := role_of(body)) != "planner":
            answer = self.judges[role]
            answer = answer(prompt) if callable(answer) else answer
        elif later and self.mends:
            answer = mended(json.loads(later[0]), later[1])
        else:
            answer = self.first_answer(prompt)
            answer = (self.spoil and self.spoil(answer)) or answer
        return answer if isinstance(answer, str) else json.dumps(answer)

    def first_answer(self, prompt):
        marked = re.findall(r"^(\S+) - (\S+) at (\[.*\])$", prompt, re.M)
        objects = [{"name": name, "type": kind, "bbox_2d": json.loads(box)} for name, kind, box in marked]
        answer = {"objects": objects, "facts": [], "goal": [], "is_complete": False, "plan": [], "remark": ""}
        traits = {name: re.fullmatch(r"([a-z]+)_(.+?)(?:_\d+)?", name).groups() for name, _, _ in marked}
        for name, kind, _ in marked:
            color, category = traits[name]
            answer["facts"] += [f"(has-color {name} {color})", f"(has-category {name} {category})"]
            answer["facts"] += [f"(on-table {name})"] if kind == "item" else []
        for color, category, word in self.rules:
            target = next(
                name
                for name, kind, _ in marked
                if kind == "container" and (word in name or f"(on-{word} {name})" in prompt)
            )
            which = [f"(has-category ?x {category})", *([f"(has-color ?x {color})"] if color else [])]
            members = [n for n, (c, k) in traits.items() if k == category and color in (None, c)]
            if members:
                must = [f"(in ?x {target})"]
                answer["goal"].append({"how_many": "all", "type": "item", "which": which, "must": must})
            for name in members:
                answer["plan"] += [step(answer, f"(grasp {name})"), step(answer, f"(place {name} {target})")]
        return answer


def step(answer, text):
    boxes = {each["name"]: each["bbox_2d"] for each in answer["objects"]}
    return {"step": text, "bbox_2d": [boxes.get(name) for name in text.strip("()").split()[1:]]}


def mended(answer, feedback):
    old = answer["plan"]
    slots = [[[], [each]] for each in old] + [[[], []]]
    for line, fix in re.findall(r"^- (.*)\. Fix: (.*)$", feedback, re.M):
        if found := re.fullmatch(r"remove the object (\S+)", fix):
            answer["objects"] = [each for each in answer["objects"] if each["name"] != found[1]]
            answer["facts"] = [fact for fact in answer["facts"] if found[1] not in fact]
        elif found := re.fullmatch(r"add the object (\S+) - (\S+) at (.*)", fix):
            answer["objects"].append({"name": found[1], "type": found[2], "bbox_2d": json.loads(found[3])})
        elif found := re.fullmatch(r"its box is (.*)", fix):
            name, number = re.match(r"the box \[.*?\] of (\S+)(?: in step (\d+))?", line).groups()
            if number:
                entry = old[int(number) - 1]
                entry["bbox_2d"][entry["step"].strip("()").split()[1:].index(name)] = json.loads(found[1])
            else:
                next(each for each in answer["objects"] if each["name"] == name)["bbox_2d"] = json.loads(
                    found[1]
                )
        elif found := re.fullmatch(r"add (\(.*\))", fix):
            answer["facts"].append(found[1])
        elif found := re.fullmatch(r"remove (\(.*\))", fix):
            answer["facts"].remove(found[1])
        elif fix == "set is_complete to false":
            answer["is_complete"] = False
        elif found := re.fullmatch(r"remove step (\d+)", fix):
            slots[int(found[1]) - 1][1] = []
        elif found := re.fullmatch(r"replace step (\d+) with (.*)", fix):
            slots[int(found[1]) - 1][1] = [step(answer, found[2])]
        elif found := re.fullmatch(r"insert (.*) (?:at the end|before step (\d+))", fix):
            steps = [step(answer, text) for text in re.findall(r"\(.*?\)", found[1])]
            slots[int(found[2] or len(slots)) - 1][0] += steps
        elif found := re.fullmatch(r"move step (\d+) (?:to the end|before step (\d+))", fix):
            slots[int(found[1]) - 1][1] = []
            slots[int(found[2] or len(slots)) - 1][0].append(old[int(found[1]) - 1])
    return answer | {"plan": [each for before, own in slots for each in (*before, *own)]}
