import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";

/** Keeps a fault in one part of the page from blanking the rest. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={Bug} title="This could not be drawn">
        {this.state.error.message} Your file is as it was.{" "}
        <Button look="ghost" onClick={() => location.reload()}>
          Reload
        </Button>
      </Empty>
    );
  }
}
