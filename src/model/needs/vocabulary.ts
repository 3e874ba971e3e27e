// What the names of libraries' functions and methods say about what they do.

/** A pattern for any one of the words, each of which may be a pattern itself. */
const anyOf = (words: string) => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

export const BUILT_IN = anyOf(String.raw`
  abs all any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex
  delattr dict dir display divmod enumerate eval exec exit filter float format frozenset get_ipython
  getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map
  max memoryview min next object oct open ord pow print property quit range repr reversed round set
  setattr slice sorted staticmethod str sum super tuple type vars zip Ellipsis NotImplemented
  \w*(?:Error|Exception|Warning) KeyboardInterrupt StopIteration SystemExit __\w+__`);
/** IPython's names for earlier results, which are not kept. */
export const PAST_RESULT = /^(?:_{1,3}|_\d+|Out)$/;

/** These change their object, whatever becomes of the result. */
export const MUTATES = anyOf(String.raw`
  pop popitem popleft setdefault append appendleft extend extendleft remove discard clear update
  \w+_update move_to_end rotate subtract fit\w* partial_fit add_tokens add_special_tokens
  resize_token_embeddings load_state_dict load_weights load_adapter add_adapter add_module
  register_\w+ enable_\w+ disable_\w+ \w+_enable \w+_disable step send reset
  train_from_iterator build_vocab __(?:set|del)(?:item|attr)__ __i(?:add|sub|mul|or)__ [a-z]\w*[^_]_`);
/** These change a list or an array, but an array's or a dataset's may give a new one. */
export const MAY_MUTATE = anyOf('add insert sort reverse fill resize put itemset partition');
/** Of an array's or a frame's methods, only these change it when their result is used. */
export const MUTATES_ARRAY = anyOf(String.raw`pop __setitem__ __i\w+__ [a-z]\w*[^_]_`);
export const STORES = anyOf(String.raw`
  append appendleft add insert setdefault put add_\w+ register\w* set_\w+ __setitem__`);
export const STORES_ELEMENTS = anyOf('extend extendleft update');
/** Functions that change their first argument. */
export const MUTATES_ARGUMENT = anyOf(String.raw`
  shuffle heap(?:push|pop|ify|replace|pushpop) insort\w* copyto put putmask put_along_axis place
  fill_diagonal at setitem delitem get_peft_model prepare_model\w+ [a-z]\w*[^_]_`);

/** Calls that change none of their arguments, though their result is often thrown away. */
export const READS = anyOf(String.raw`
  print\w* pprint display\w* show\w* \w*plot\w* \w*imshow hist\w* scatter barh? pie heatmap
  visuali[sz]e\w* draw\w* head tail info describe summary sample value_counts unique nunique
  save\w* dump\w* export\w* write\w* to_\w+ push_to_hub log\w* debug warn\w* error add_scalars?
  add_images? add_histogram add_graph add_text set_description set_postfix\w* assert\w* check\w*
  is_?\w+ has_?\w+ get\w* keys values items count index find\w* copy map filter select\w* shuffle
  encode\w* decode\w* batch_decode tokenize convert_\w+ transform score \w+_score \w+_report
  \w+_matrix len type repr dir help min max sum mean std any all sorted list tuple dict set next
  tolist item size numel state_dict parameters named_\w+ num_parameters sleep collect
  corr isna isnull groupby median var argmax argmin take most_common`);
/** Packages whose functions change their arguments only where their names say so. */
export const WELL_KNOWN = anyOf(`
  builtins numpy pandas torch scipy sklearn matplotlib seaborn plotly IPython tqdm logging os shutil
  json pickle math time gc wandb mlflow warnings torchvision torchinfo PIL cv2 re itertools`);
export const MAKES_ARRAY =
  /^(?:numpy|pandas|cupy)\.(?!load$|read_pickle)|^torch\.(?:nn\.functional\.)?(?!load$|compile$)\w+$/;
export const GIVES_CONSTANT =
  /^builtins\.(?:len|int|float|str|bool|bytes|repr|format|round|range|isinstance|hasattr|hash|id|ord|chr|print)$|^(?:os\.path|math|time)\.|^torch\.(?:device|cuda\.is_\w+)$|\bPath$/;
export const CONSTANT_METHOD = anyOf('item numel dim');
export const STRING_METHOD = anyOf(
  String.raw`join format \w?strip lower upper replace \w+swith exists`
);
/** Calls that only ask about the process, and take no time. */
export const ASKS = /^(?:os|sys|logging|platform|torch\.(?:cuda|backends))\.(?!system|walk|popen)/;
export const CONSTANT_ATTRIBUTE = anyOf('shape size ndim dtype device nbytes');
/** An object's attributes with such names are numbers. A frame's may be columns. */
export const COUNT_ATTRIBUTE = anyOf(
  String.raw`\w+_(?:size|id) num_\w+ (?:in|out)_(?:features|channels)`
);
/** Methods that are often kept under a name of their own, as in `add = rows.append`. */
export const DETACHED_METHOD = anyOf('append extend add update insert pop remove setdefault');

/** The result may be the same memory. */
export const GIVES_VIEW = anyOf(String.raw`
  view view_as reshape reshape_as ravel flatten squeeze unsqueeze transpose permute swapaxes
  moveaxis movedim expand expand_as expand_dims broadcast_to narrow unfold diagonal t flip\w*
  detach numpy to_numpy contiguous cpu float double half bfloat16 long int type type_as asarray
  asanyarray ascontiguousarray atleast_\dd as_tensor from_numpy \w*Tensor \w*split chunk unbind
  Parameter memoryview`);
export const GIVES_PART = anyOf(String.raw`
  get get_\w+ pop popitem popleft setdefault next choice min max __getitem__ __next__ __enter__`);
/** The result is a new container with the same elements. */
export const COPIES = anyOf(String.raw`
  list tuple dict set frozenset sorted copy deque OrderedDict defaultdict Counter sample choices sum
  train_test_split`);
/** The result gives the elements of its arguments as it is used, and so sees later changes. */
export const ITERATES = anyOf(String.raw`
  iter enumerate zip zip_longest map filter reversed cycle chain islice product tqdm trange`);
export const LOOKS_INTO = anyOf(String.raw`
  keys values items (?:named_)?(?:parameters|children|modules|buffers) iterrows itertuples`);
export const CONSTRUCTOR = /(?:^|\.)[A-Z]\w*(?:\.from_\w+)?$/;
export const WRAPS = anyOf('partial random_split compile get_\\w+_warmup');
export const OPENS = anyOf('open count reader writer finditer scandir iglob walk');
export const RANDOM_GENERATOR = anyOf('default_rng RandomState Random Generator');

export const TRAINS = anyOf(String.raw`
  train train_(?!test|data|val)\w+ training\w* fit fit_(?!transform)\w+ fine_?tune\w* lr_find learn
  hyperparameter_search optimize step backward`);
export const EVALUATES = anyOf(String.raw`
  evaluate\w* eval_\w+ predict\w* validate test generate get_preds forward encode`);
export const SWITCHES = anyOf('train eval zero_grad');
/** On a model, these work in place and give the model back. */
export const CONVERTS = anyOf('to cuda cpu half float double bfloat16 to_empty apply compile');
/** Calls that are likely to take long. */
export const LOADS = anyOf(String.raw`
  read\w* load(?!_state_dict)\w* map apply sleep fit_transform \w*tokeni[sz]e\w* \w*process\w*`);
export const MAKES_MODULE =
  /^torch\.nn\.(?!\w*Loss)[A-Z]|\.models\.[a-z]\w*$|\b(?:\w*Model(?:For\w+)?|(?!DataCollator)\w+For[A-Z]\w+|\w*Net\w*|(?!\w*Data)\w*Module|\w+_model|SentenceTransformer)(?:\.from_\w+)?$/;
export const MAKES_WEIGHTS = /\.optim\.|(?:Trainer|Learner|_learner|Adam\w*|SGD|GradScaler)$/;
export const MODEL_NAME = /(?:^|_)(?:model|net)\d*$/;

/** Methods that a library calls on whatever it is given. */
export const IMPLICIT = anyOf(String.raw`
  __(?:len|iter|next|getitems?|getattr|call|contains|array|enter|exit|eq|lt|hash|bool)__
  forward call encodes`);
export const SHOWS = anyOf('__(?:repr|str|format|len)__');
export const OPERATORS = anyOf(
  '__(?:r?(?:add|sub|mul|matmul|truediv|floordiv|mod|pow|and|or)|neg|eq|ne|[lg][te]|contains)__'
);
/** Once a framework has been started, it may call any method but these. */
export const HOOKS = /^(?!__(?:init|new|post_init|del|set\w+)__$)/;
