// The page's own words, in English and Chinese.
const WORDS = {
  search: ["Search", "搜索"], paths: ["Paths", "路径"], recommend: ["Recommend", "推荐"], topics: ["Topics", "热点"],
  audit: ["Audit", "核查"], other: ["中文", "English"], go: ["Go", "查询"], loading: ["Loading…", "加载中…"],
  retry: ["Try again", "重试"], failed: ["That did not work", "出错了"],
  offline: ["The server cannot be reached.", "无法连接服务器。"], nothing: ["Nothing was found.", "没有找到结果。"],
  ask: ["A name or a question", "名称或问题"], start: ["Ask about anything in the graph.", "可以询问图谱中的任何内容。"],
  linked: ["Understood as", "理解为"], alternatives: ["or: ", "也可能是："], results: ["Results", "结果"],
  reading: ["Read as: {}", "理解为：{}"], near: ["The graph can answer:", "图谱可以回答："],
  loose: ["Loose matches, which are not an answer", "模糊匹配，不是答案"],
  related: ["Related", "相关"], hot: ["Hot topics", "热门话题"], items: ["Hot items", "热门条目"],
  graph: ["Relation graph: choose an entity to expand it", "关系图：点击实体可展开"], more: ["and {} more", "等{}个"],
  generated: ["Written from the facts", "由事实生成"], from: ["From", "起点"], to: ["To", "终点"],
  two: ["Name two entities to see how they connect.", "输入两个实体，查看它们如何相连。"],
  user: ["User", "用户"], like: ["Likes", "喜欢"], type: ["Type", "类型"], where: ["Condition, as year>=2010", "条件，如 year>=2010"],
  fallback: ["Not personal: this is what is hot.", "非个性化结果：这些是当前的热门。"],
  drop: ["Nothing matches. Try without:", "没有符合条件的结果。可以去掉："], next: ["Next page", "下一页"],
  pick: ["Like this, but…", "类似的，但是…"], remark: ["newer, or not this director", "更新，或换个导演"],
  near: ["Near a query", "相关查询"], rising: ["↑ rising", "↑ 上升"], falling: ["↓ falling", "↓ 下降"], steady: ["", ""],
  history: ["Users over time: ", "各时段的用户数："], accuracy: ["Estimated accuracy", "估计的准确率"],
  suspects: ["The most suspect facts", "最可疑的事实"], likelier: ["Likelier: ", "更可能是："],
  right: ["Right", "正确"], wrong: ["Wrong", "错误"], saved: ["Saved: ", "已记录："], probability: ["probability ", "概率 "],
  alike: ["Recommend from this", "据此推荐"],
};

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  localStorage.setItem("language", language);
}

export const say = (name, value) => WORDS[name][language === "zh" ? 1 : 0].replace("{}", value);
