package engine

import (
	"context"
	"sync"

	"github.com/dtsrun/dtsrun/engine/internal/host"
	"github.com/dtsrun/dtsrun/model/dt"
)

// The events that the engine raises, and those that it never does.
const (
	onPreValidate          = "OnPreValidate"
	onPostValidate         = "OnPostValidate"
	onPreExecute           = "OnPreExecute"
	onPostExecute          = "OnPostExecute"
	onTaskFailed           = "OnTaskFailed"
	onVariableValueChanged = "OnVariableValueChanged"

	onProgress          = "OnProgress"
	onExecStatusChanged = "OnExecStatusChanged"
	onQueryCancel       = "OnQueryCancel"
)

// signal is an event on its way up the containers.
type signal struct {
	event   string
	code    int32
	message string
	change  *change
}

// Raise implements [host.Engine].
func (n *node) Raise(ctx context.Context, event string, code int32, message string) {
	job := n.instance.job
	if event == host.OnWarning && job.settings.WarnAsError && n.validating.Load() {
		event = host.OnError
	}
	kind := Information
	switch event {
	case host.OnError:
		kind = Error
	case host.OnWarning:
		// Validation sees saved values, such as a loop's placeholder for a file name. Handlers and
		// logs get its warnings as in SSIS, but a run itself shows whether anything is amiss.
		if !n.validating.Load() || job.settings.ValidateOnly {
			kind = Warning
		}
	}
	message = job.Mask(message) // handlers mail it and store it
	job.recorder.say(kind, n.instance.pkg, n.model, code, message)
	n.bubble(ctx, &signal{event: event, code: code, message: message})
}

// Echo implements [host.Engine].
func (n *node) Echo(ctx context.Context, code int32, message string) {
	n.bubble(ctx, &signal{event: host.OnError, code: code, message: n.instance.job.Mask(message)})
}

// announce raises an event of the node's life, and reports whether a handler ran.
func (n *node) announce(ctx context.Context, event string) bool {
	return !n.isHandler() && n.bubble(ctx, &signal{event: event})
}

// bubble takes an event from its source up to the outermost package. At each
// level it counts an error, writes the logs and runs the handler.
func (n *node) bubble(ctx context.Context, s *signal) (handled bool) {
	handlersRun := !n.instance.job.settings.ValidateOnly
	repeated := s.event == host.OnError || s.event == host.OnWarning || s.event == host.OnInformation
	for at := n; at != nil; at = at.parent {
		if s.event == host.OnError {
			at.errorCount.Add(1)
		}
		if at == n || repeated {
			at.log(ctx, s.event, s.message, s.code)
		}
		propagate := true
		for _, handler := range at.handlers {
			if handlersRun && handler.model.Name == s.event && !at.options().handlersDisabled && ctx.Err() == nil {
				handled, propagate = true, handler.handle(ctx, n, s)
			}
		}
		// What happens in a handler starts no outer handler, or there would be no end
		// to it; but an error does reach OnError from the other handlers.
		leave := at
		if !propagate && !n.validating.Load() {
			leave = at.instance.root // Propagate does not shield a parent package
		}
		for {
			handlersRun = handlersRun && (!at.isHandler() || s.event == host.OnError && at.model.Name != host.OnError)
			if at == leave {
				break
			}
			at = at.parent
		}
	}
	return handled
}

// handle runs a handler for one event, and returns its System::Propagate.
func (n *node) handle(ctx context.Context, source *node, s *signal) bool {
	n.handling.Lock()
	defer n.handling.Unlock()
	n.supply("EventHandlerStartTime", dt.OfTime(dt.Date, n.instance.job.wholeSeconds()))
	n.supply("SourceName", dt.OfString(source.options().name))
	n.supply("SourceID", dt.OfString(source.model.ID))
	n.supply("SourceDescription", dt.OfString(source.model.Description))
	parentID := ""
	if !source.isRoot() {
		parentID = source.model.Parent.ID
	}
	n.supply("SourceParentGUID", dt.OfString(parentID))
	n.supply("ErrorCode", dt.OfInt(dt.I4, int64(s.code)))
	n.supply("ErrorDescription", dt.OfString(s.message))
	if s.change != nil {
		saved := s.change.variable.Model
		n.supply("VariableName", dt.OfString(saved.Name))
		n.supply("VariableID", dt.OfString(saved.ID))
		n.supply("VariableDescription", dt.OfString(saved.Description))
		n.supply("VariableValue", s.change.value)
	}
	if len(n.children) > 0 {
		n.execute(withoutBacklog(ctx))
	}
	propagate, err := n.own("Propagate").Value()
	return n.skipped || n.options().disabled || err != nil || propagate.Int != 0
}

type change struct {
	variable *host.Variable
	value    dt.Value
}

// changeQueue holds the changes of variables with RaiseChangedEvent until the
// task that made them has done its work.
type changeQueue struct {
	watched    bool
	delivering sync.Mutex
	mutex      sync.Mutex
	pending    []*change
}

func (in *instance) watchVariables() {
	queue := &in.changes
	for variable := range in.variables {
		if variable.Model.RaiseChangedEvent {
			queue.watched = true
			variable.OnChange = func(value dt.Value) {
				queue.mutex.Lock()
				defer queue.mutex.Unlock()
				queue.pending = append(queue.pending, &change{variable, value})
			}
		}
	}
}

// deliverChanges raises OnVariableValueChanged from each changed variable's
// owner. A change that a handler makes waits for the next task to end.
func (n *node) deliverChanges(ctx context.Context) {
	queue := &n.instance.changes
	if !queue.watched || n.inHandler {
		return
	}
	queue.delivering.Lock()
	defer queue.delivering.Unlock()
	queue.mutex.Lock()
	pending := queue.pending
	queue.pending = nil
	queue.mutex.Unlock()
	for _, changed := range pending {
		n.instance.variables[changed.variable].bubble(ctx,
			&signal{event: onVariableValueChanged, message: changed.variable.Model.Name, change: changed})
	}
}
