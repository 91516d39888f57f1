//! What a call does: the notebook's own functions are played, and others judged by their names.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::expressions::key_of;
use super::libraries::{self as known, ANYTHING, DISPLAY, FILES};
use super::player::{Change, Frame, Player};
use super::state::{Body, Extent, Function, Link, Relation, Value};

/// In one cell, a function is played for this many different sets of arguments.
const MAX_VARIANTS: usize = 32;

struct Call<'a> {
    /// Each with its keyword, if it has one.
    arguments: Vec<(Option<&'a str>, Value<'a>)>,
    syntax: &'a ast::Arguments,
    is_discarded: bool,
}

impl<'a> Call<'a> {
    fn all(&self) -> Value<'a> {
        let mut all = Value::default();
        self.arguments.iter().for_each(|(_, value)| all.include(value.clone()));
        all
    }

    fn first(&self) -> Value<'a> {
        self.arguments.first().map(|(_, value)| value.clone()).unwrap_or_default()
    }

    fn keyword(&self, wanted: &[&str]) -> Option<&Value<'a>> {
        let is_wanted = |name: &Option<&str>| name.is_some_and(|name| wanted.contains(&name));
        self.arguments.iter().find(|(name, _)| is_wanted(name)).map(|(_, value)| value)
    }

    fn is_in_place(&self) -> bool {
        let is_off = |flag: &Expr| flag.as_boolean_literal_expr().is_some_and(|flag| !flag.value);
        self.syntax.find_keyword("inplace").is_some_and(|keyword| !is_off(&keyword.value))
    }
}

impl<'a> Player<'a, '_> {
    pub fn call(&mut self, syntax: &'a ast::ExprCall, is_discarded: bool) -> Value<'a> {
        let (mut callee, method) = match &*syntax.func {
            Expr::Attribute(member) => (self.value(&member.value), Some(member.attr.as_str())),
            function => (self.value(function), None),
        };
        let syntax = &syntax.arguments;
        let positional = syntax.args.iter().map(|value| (None, value));
        let named = syntax.keywords.iter().map(|keyword| {
            (Some(keyword.arg.as_ref().map_or("**", ast::Identifier::as_str)), &keyword.value)
        });
        let arguments = positional.chain(named).map(|(name, value)| (name, self.value(value)));
        let call = Call { arguments: arguments.collect(), syntax, is_discarded };
        self.trace.calls_a_join |= self.frame.is_function && method == Some("merge");
        let name = method.or(callee.path.last().copied()).unwrap_or_default();
        let is_consumed = known::ITERATING.has(name)
            || callee.path.first() == Some(&"itertools")
            || matches!(callee.path[..], ["builtins", "map" | "filter"])
            || call.keyword(&["chunksize", "iterator"]).is_some();
        let mut result = match method {
            _ if !callee.path.is_empty() => {
                callee.path.extend(method);
                self.call_library(&callee.path, &call)
            }
            Some(name) => self.call_method(callee, name, &call),
            None if callee.is_class => {
                let Value { classes, links, .. } = callee;
                let instance = Value { classes, ..Value::default() };
                self.call_own_method(&instance, "__init__", &call);
                let mut instance = Value { links, ..instance };
                instance.include(call.all());
                instance.held()
            }
            None if callee.functions.is_empty() => self.call_method(callee, "__call__", &call),
            None => self.call_functions(&callee.functions, &call.arguments),
        };
        result.is_consumed |= is_consumed;
        result
    }

    pub fn call_functions(
        &mut self,
        functions: &[Function<'a>],
        arguments: &[(Option<&'a str>, Value<'a>)],
    ) -> Value<'a> {
        let mut result = Value::default();
        for function in functions {
            let returned = self.enter(function, arguments);
            result.is_consumed |= returned.is_consumed;
            result.include(returned);
        }
        result
    }

    fn enter(
        &mut self,
        function: &Function<'a>,
        arguments: &[(Option<&'a str>, Value<'a>)],
    ) -> Value<'a> {
        let mut variant = vec![usize::from(self.only_reads)];
        for (_, value) in arguments {
            variant.extend(value.links.iter().map(|link| link.object));
            variant.extend(value.functions.iter().map(Function::id).chain([usize::MAX]));
        }
        let played = self.calls.entry(function.id()).or_default();
        if let Some((_, result)) = played.iter().find(|(known, _)| *known == variant) {
            return result.clone();
        } else if played.len() >= MAX_VARIANTS {
            return Value::default();
        }
        let index = played.len();
        played.push((variant, Value::default()));

        let mut locals = (*function.closure).clone();
        let mut positional = arguments.iter().filter(|(name, _)| name.is_none());
        for parameter in function.parameters.into_iter().flatten() {
            let (name, mut value) = (parameter.name().as_str(), Value::default());
            if parameter.is_variadic() {
                arguments.iter().for_each(|(_, each)| value.include(each.clone().held()));
            } else {
                let named = arguments.iter().find(|(given, _)| *given == Some(name));
                value =
                    named.or_else(|| positional.next()).map_or(value, |(_, given)| given.clone());
            }
            locals.insert(name, value);
        }
        self.literal = None;
        let frame = Frame { locals, is_function: true, ..Frame::default() };
        let result = self.in_frame(frame, |player| match function.body {
            Body::Statements(body) => player.visit_body(body),
            Body::Lambda(body) => player.frame.result = player.value(body),
        });
        self.calls.entry(function.id()).or_default()[index].1 = result.clone();
        result
    }

    /// Any use of an object may run its operators, properties and `__repr__`.
    pub fn read_methods(&mut self, value: &Value<'a>) {
        let only_read = std::mem::replace(&mut self.only_reads, true);
        for class in &value.classes {
            if self.read_classes.insert(std::ptr::from_ref(*class).addr()) {
                methods(class).for_each(|(_, method)| drop(self.enter(&method, &[])));
            }
        }
        self.only_reads = only_read;
    }

    /// `None` if no class of the notebook has that method.
    fn call_own_method(
        &mut self,
        owner: &Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let all = owner.classes.iter().flat_map(|class| methods(class));
        let found = Vec::from_iter(all.filter(|(def, _)| def.name.as_str() == name));
        let is_static = found.first()?.0.decorator_list.iter().any(|decorator| {
            decorator.expression.as_name_expr().is_some_and(|name| name.id == "staticmethod")
        });
        let arguments = [&[(None, owner.clone())], &call.arguments[..]].concat();
        let functions = Vec::from_iter(found.into_iter().map(|(_, method)| method));
        Some(self.call_functions(&functions, &arguments[usize::from(is_static)..]))
    }

    fn call_method(&mut self, owner: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        if let Some(result) = self.call_own_method(&owner, name, call) {
            return result;
        }
        self.call_unseen(name, call, owner.text);
        let draws = owner.is_drawing && !known::is_saving(name) && !name.starts_with("get_");
        if known::CHANGING.has(name) || call.is_in_place() || draws {
            self.change(&owner, None, Change::Sure);
            owner.inside(None).doubted()
        } else if known::VIEWING.has(name) {
            owner.inside(None).doubted()
        } else if known::GROUPING.has(name) {
            owner.held()
        } else if known::is_pure(name) {
            Value {
                classes: owner.classes,
                text: call.all().text.or(owner.text),
                ..Value::default()
            }
        } else {
            let how = if known::SETTLING.has(name) { Change::Whole } else { Change::Unknown };
            self.change(&owner, None, how);
            owner.inside(None).doubted()
        }
    }

    fn call_library(&mut self, path: &[&'a str], call: &Call<'a>) -> Value<'a> {
        let (library, name) = (path[0], path[path.len() - 1]);
        let is_random = path[..path.len() - 1].contains(&"random")
            || (library == "torch" && name.starts_with("rand"));
        match name {
            "seed" | "manual_seed" | "set_seed" => {
                self.define(known::generator_of(library), Value::default(), self.stamp());
                return Value::default();
            }
            _ if is_random && known::GENERATORS.has(name) => {
                self.trace.is_volatile |= call.arguments.is_empty();
                return Value::default();
            }
            _ if is_random => self.draw(library),
            "print" | "display" => self.read_surrounding(DISPLAY, Extent::Whole),
            "exec" | "get_ipython" => self.do_anything(),
            "eval" | "globals" | "locals" | "vars" | "dir"
                if library == "builtins" && (name == "eval" || call.arguments.is_empty()) =>
            {
                self.read_everything();
                let object = self.state.surrounding(ANYTHING);
                let link = Link { object, relation: Relation::Is, part: None, is_sure: false };
                return Value { links: vec![link], ..Value::default() };
            }
            "subplots" | "subplot" | "figure" | "Figure" | "axes" | "gca" | "gcf" => {
                let figure = self.make("a figure", false, self.stamp());
                return Value { links: vec![figure], is_drawing: true, ..Value::default() };
            }
            _ => {}
        }
        if !is_random {
            self.call_unseen(name, call, None);
        }
        if known::CHANGING_FIRST.has(name) {
            self.change(&call.first(), None, Change::Sure);
        } else if call.is_discarded && known::is_setting(path) {
            self.set(known::settings_changed_by(path));
        } else if call.is_discarded && !known::only_shows(path) {
            self.read_surrounding("matplotlib", Extent::Whole);
            self.change(&call.all(), None, Change::Unknown);
            if self.literal.is_some() && library != known::STAR_IMPORTS {
                self.set(library);
            }
        }
        let is_class = name.starts_with(char::is_uppercase) && !known::DATA_LIBRARIES.has(library);
        match call.all() {
            all if is_class || known::WRAPPING.has(name) => all.held(),
            all if known::VIEWING.has(name) => all.inside(None).doubted(),
            Value { text, classes, .. } => Value { text, classes, ..Value::default() },
        }
    }

    /// What code that we cannot see does, whether it is a function or a method.
    fn call_unseen(&mut self, name: &'a str, call: &Call<'a>, owner_text: Option<&'a str>) {
        let all = call.all();
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        self.call_functions(&all.functions, &[]);
        self.is_conditional = was_conditional;

        let seed = call.keyword(&["random_state", "seed", "rng", "generator"]);
        call.keyword(&["ax"]).inspect(|axes| self.change(axes, None, Change::Sure));
        for target in call.keyword(&["out"]).into_iter().chain((name == "to_sql").then_some(&all)) {
            self.change(target, None, Change::Slight);
        }
        if seed.is_none() && known::DRAWING_LOTS.has(name) {
            self.draw("numpy");
        }
        self.trace.is_volatile |= known::VOLATILE.has(name);
        if known::may_plot(name) {
            self.read_surrounding("matplotlib", Extent::Whole);
        }
        if let Some(code) =
            call.first().text.filter(|text| known::QUERYING.has(name) || text.contains(" ~ "))
        {
            self.read_words(code);
        }
        let file = call.first().text.or(owner_text).or(all.text).map(known::file_key);
        let mode = call.syntax.find_argument_value("mode", 1).and_then(key_of);
        let is_written = name == "open" && mode.is_some_and(|mode| mode.contains(['w', 'a', 'x']));
        if is_written || known::is_saving(name) {
            self.write_surrounding(FILES, Some(file.unwrap_or_default()));
        } else if known::is_loading(name) {
            self.read_surrounding("os", Extent::Whole);
            self.read_surrounding(FILES, file.map_or(Extent::Whole, Extent::Part));
        }
    }

    /// A seeded generator gives each cell numbers that depend on all earlier draws.
    fn draw(&mut self, library: &str) {
        self.literal = None;
        match self.read_global(known::generator_of(library), Extent::Whole) {
            Some(generator) => self.change(&generator, None, Change::Sure),
            None => self.trace.is_volatile = true,
        }
    }
}

fn methods(
    class: &ast::StmtClassDef,
) -> impl Iterator<Item = (&ast::StmtFunctionDef, Function<'_>)> {
    class.body.iter().filter_map(Stmt::as_function_def_stmt).map(|def| {
        let (parameters, body) = (Some(&*def.parameters), Body::Statements(&def.body));
        (def, Function { parameters, body, closure: Default::default() })
    })
}
